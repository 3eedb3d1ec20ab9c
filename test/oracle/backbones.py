import base64

import numpy as np
import onnx
import timm
import torch
import torchvision
from fixture import patterned, spectra, write
from PIL import Image
from pyts.image import GramianAngularField

spectrum = spectra(1, 300)
field = GramianAngularField(method="difference").transform(spectrum)[0].astype(np.float32)
image = torch.tensor((np.array(Image.fromarray(field).resize((224, 224), Image.BILINEAR)) + 1) / 2)
model = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0).eval()
mean, deviation = (torch.tensor(model.pretrained_cfg[key])[None, :, None, None] for key in ("mean", "std"))
with torch.no_grad():
    features = model((image - mean) / deviation)[0].numpy()



def features_of(model, size):
    """Of a patterned colour image."""
    waves = np.sin(np.arange(3 * size * size) / 37)
    image = torch.tensor(0.5 + 0.3 * waves + 0.2 * patterned(waves.size, 1), dtype=torch.float32).view(1, 3, size, size)
    with torch.no_grad():
        return model.eval()((image - mean) / deviation)[0].numpy()


pretrained = {
    "resnet50": ("resnet50.a1_in1k", 224),
    "mobilenetv2": ("mobilenetv2_100.ra_in1k", 224),
    "efficientnet-b2": ("efficientnet_b2.ra_in1k", 260),
    "convnext-base": ("convnext_base.fb_in22k_ft_in1k", 224),
    "vgg16": ("vgg16.tv_in1k", 224),
}
every_16th = {
    name: features_of(timm.create_model(tag, pretrained=True, num_classes=0), size)[::16]
    for name, (tag, size) in pretrained.items()
}

squeezenet = torchvision.models.squeezenet1_1().features
shapes = [list(tensor.shape) for tensor in squeezenet.parameters()]
for salt, tensor in enumerate(squeezenet.parameters()):
    scale = np.sqrt(6 / tensor[0].numel()) if tensor.dim() > 1 else 0.1
    tensor.data = torch.tensor(scale * patterned(tensor.numel(), salt), dtype=torch.float32).view(tensor.shape)
pooled = [torch.nn.AdaptiveAvgPool2d(1), torch.nn.Flatten()]
every_16th["squeezenet"] = features_of(torch.nn.Sequential(squeezenet, *pooled), 224)[::16]

# A user's file, with a free batch size, maps for an output, and both of the ways in which ONNX stores floats.
torch.manual_seed(0)
conv, make = torch.nn.Conv2d(3, 6, 3, stride=2), onnx.helper
weights = [
    onnx.numpy_helper.from_array(conv.weight.detach().numpy(), "weight"),
    make.make_tensor("bias", onnx.TensorProto.FLOAT, [6], conv.bias.tolist()),
]
nodes = [make.make_node("Conv", ["x", "weight", "bias"], ["z"], strides=[2, 2]), make.make_node("Relu", ["z"], ["y"])]
ends = [[make.make_tensor_value_info(name, 1, shape)] for name, shape in [("x", ["n", 3, 48, 48]), ("y", ["n", 6, 23, 23])]]
file = make.make_model(make.make_graph(nodes, "own", *ends, weights), opset_imports=[make.make_opsetid("", 17)], ir_version=8)
own = {
    "file": base64.b64encode(file.SerializeToString()).decode(),
    "bias": conv.bias.detach().numpy(),
    "features": features_of(torch.nn.Sequential(conv, torch.nn.ReLU(), *pooled), 48),
}

libraries = ["timm", "torch", "torchvision", "onnx", "pyts", "pillow"]
write(__file__, libraries, spectrum=spectrum[0], resnet18=features, every16th=every_16th, squeezenetShapes=shapes, own=own)
