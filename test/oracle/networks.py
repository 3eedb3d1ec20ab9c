import warnings

import numpy as np
import torch
from fixture import patterned, write
from PIL import Image
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.neural_network import MLPClassifier
from torch import nn

ROWS, PLAIN, BANDS = 12, 5, 23
x = torch.tensor(patterned(ROWS * (PLAIN + BANDS), 1)).view(ROWS, -1)
targets = {"classes": torch.arange(ROWS) % 3, "numbers": torch.tensor(patterned(ROWS, 2))}


class Bimodal(nn.Module):
    """Every kind of layer, in the order of the plum paper's network."""

    def __init__(self, outputs):
        super().__init__()
        blocks = [
            layer
            for inputs, channels in [(1, 4), (4, 6)]
            for layer in (nn.Conv1d(inputs, channels, 3, padding=1, bias=False), nn.BatchNorm1d(channels), nn.ReLU(), nn.MaxPool1d(2))
        ]
        self.maps = nn.Sequential(*blocks, nn.AvgPool1d(2, ceil_mode=True))
        self.encode = nn.Sequential(nn.Linear(18, 7), nn.ReLU())
        self.fuse = nn.Sequential(nn.Linear(PLAIN + 7, 8), nn.BatchNorm1d(8), nn.ReLU())
        self.residual = nn.Sequential(nn.Linear(8, 8), nn.BatchNorm1d(8), nn.ReLU())
        self.out = nn.Linear(8, outputs)

    def forward(self, x):
        spectrum = self.encode(self.maps(x[:, None, PLAIN:]).transpose(1, 2).flatten(1))
        fused = self.fuse(torch.cat([x[:, :PLAIN], spectrum], 1))
        return self.out(fused + self.residual(fused))


def ours(tensor):
    """Our weights have their axes in the reverse order."""
    return tensor.permute(*reversed(range(tensor.dim())))


def flat(tensors):
    return torch.cat([ours(tensor).flatten() for tensor in tensors]).detach().numpy()


def network(task):
    model, y = Bimodal(3 if task == "classes" else 1).double(), targets[task]
    sizes = [tensor.numel() for tensor in model.parameters()]
    for tensor, values in zip(model.parameters(), torch.tensor(patterned(sum(sizes), 3)).split(sizes)):
        ours(tensor.data).copy_(values.view(ours(tensor).shape))
    norms = [layer for layer in model.modules() if isinstance(layer, nn.BatchNorm1d)]
    weights = torch.tensor([1, 2, 0.5]).double()
    optimiser, result = torch.optim.AdamW(model.parameters(), 0.01, weight_decay=0.1), {"losses": []}
    for step in range(1, 16):
        for norm in norms:
            norm.momentum = max(0.1, 1 / step)
        optimiser.zero_grad()
        outputs = model(x)
        loss = nn.functional.cross_entropy(outputs, y, weights) if task == "classes" else ((outputs[:, 0] - y) ** 2).mean()
        loss.backward()
        result["losses"].append(loss.item())
        result.setdefault("gradient", flat(tensor.grad for tensor in model.parameters()))
        for tensor in model.parameters():
            tensor.grad += 0.6 / ROWS * tensor.data
        optimiser.step()
    result["parameters"] = flat(model.parameters())
    result["statistics"] = flat(tensor for norm in norms for tensor in (norm.running_mean, norm.running_var))
    return {**result, "outputs": model.eval()(x).detach().numpy()}


table = patterned(900 * 12, 4).reshape(900, 12)
score = 2 * table[:, 0] + 3 * table[:, 1] * table[:, 2] + table[:, 3] + 0.5 * patterned(900, 5)
labels = np.digitize(score, [-0.7, 0.7])


def over_seeds(make, y):
    models = [make(seed).fit(table[:300], y[:300]) for seed in range(8)]
    result = {"score": np.mean([model.score(table[300:], y[300:]) for model in models])}
    if hasattr(models[0], "feature_importances_"):
        result["importances"] = np.mean([model.feature_importances_ for model in models], 0)
    return result


warnings.simplefilter("ignore")
photo = (127 + 127 * patterned(31 * 22 * 3, 6)).astype(np.uint8).reshape(22, 31, 3)
write(
    __file__,
    ["torch", "scikit-learn", "pillow"],
    network={task: network(task) for task in targets},
    forest={
        "classes": over_seeds(lambda seed: RandomForestClassifier(random_state=seed), labels),
        "numbers": over_seeds(lambda seed: RandomForestRegressor(max_features=1 / 3, random_state=seed), score),
    },
    mlp=over_seeds(lambda seed: MLPClassifier((100, 50), max_iter=1000, random_state=seed), labels),
    square=np.array(Image.fromarray(photo).resize((8, 8), Image.BILINEAR)).transpose(2, 0, 1).ravel(),
)
