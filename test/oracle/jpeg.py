"""JPEGs with the settings that sharp cannot write."""

import base64
import io
import json
from pathlib import Path

import numpy as np
from PIL import Image

random = np.random.default_rng(0)
image = Image.fromarray(random.integers(0, 256, (11, 13, 3), np.uint8)).resize((125, 107), Image.BICUBIC)
settings = {
    "restarts within rows": {"restart_marker_blocks": 3},
    "4:2:2 and a restart for each row": {"subsampling": 1, "restart_marker_rows": 1},
}
files = {}
for name, options in settings.items():
    image.save(file := io.BytesIO(), "JPEG", quality=50, **options)
    files[name] = base64.b64encode(file.getvalue()).decode()
(Path(__file__).parent.parent / "fixtures/jpeg.json").write_text(json.dumps(files) + "\n")
