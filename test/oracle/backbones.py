import numpy as np
import timm
import torch
from fixture import spectra, write
from PIL import Image
from pyts.image import GramianAngularField

spectrum = spectra(1, 300)
field = GramianAngularField(method="difference").transform(spectrum)[0].astype(np.float32)
image = torch.tensor((np.array(Image.fromarray(field).resize((224, 224), Image.BILINEAR)) + 1) / 2)
model = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0).eval()
mean, deviation = (torch.tensor(model.pretrained_cfg[key])[None, :, None, None] for key in ("mean", "std"))
with torch.no_grad():
    features = model((image - mean) / deviation)[0].numpy()

write(__file__, ["timm", "torch", "pyts", "pillow"], spectrum=spectrum[0], resnet18=features)
