"""Writes test/fixtures/files: workbooks by openpyxl, and photos by libheif and Pillow, with the colours that they decode."""
import datetime
import io
import json
import struct
import zlib
from pathlib import Path

import numpy as np
import openpyxl
import pillow_heif
from PIL import Image, ImageCms, ImageOps

pillow_heif.register_heif_opener()
folder = Path(__file__).parent.parent / "fixtures" / "files"

book = openpyxl.Workbook()
book.active.title = "Notes"
book.active.append(["Simulated values"])
rows = book.create_sheet("Scans")
for row in [
    ["Simulated lamb"],
    [],
    ["id", "label", "day", 900, 902.5, "905", "note"],
    ["007", "fresh", datetime.date(2024, 3, 5), 0.1, 1.234, -3e-5, 'a "b",\tc\nd'],
    [8, "Old ", datetime.date(2024, 3, 6), 0.4, 0.5, "0.6"],
    ["Total", None, None, "=SUM(D4:D5)"],
]:
    rows.append(row)
columns = book.create_sheet("Turned")
for row in [["Wavelength (nm)", "a", "b"], ["label", "x", "y"], [900, 1, 4], [905, 2, 5], [910, 3, 6]]:
    columns.append(row)
book.save(folder / "book.xlsx")

book = openpyxl.Workbook()
merged = book.active
merged.title = "Merged"
merged.append(["id", "fat", "Wavelength (nm)"])
merged.append([None, None, 900, 905, 910])
for row in range(4):
    merged.append([row + 7, 10.5 + row, row, 2, 3])
    merged.cell(row + 3, 1).number_format = "000"
for cells in ["A1:A2", "B1:B2", "C1:E1", "B3:B4", "B5:B6"]:
    merged.merge_cells(cells)
unsaved = book.create_sheet("Unsaved")
for row in [["id", "fat", 900, 905, 910], ["a", "=2*C2", 1, 2, 3]]:
    unsaved.append(row)
book.save(folder / "formatted.xlsx")

book = openpyxl.Workbook()
book.active.append(["Wavelength (nm)", "Absorbance (AU)", "Reference Signal (unitless)", "Sample Signal (unitless)"])
for band in range(5):
    book.active.append([900 + 5 * band, band / 4, 9000, round(9000 / 10 ** (band / 4))])
book.save(folder / "scan.xlsx")

quarters = np.array([[[200, 60, 50], [70, 160, 80]], [[60, 80, 190], [180, 170, 90]]], np.uint8)
image = Image.fromarray(quarters.repeat(32, 0).repeat(48, 1))
exif = Image.Exif()
exif[0x0112] = 6
# Display P3, as sharp embeds it.
profile = Image.open(folder / "p3.png").info["icc_profile"]
image.save(folder / "turned-p3.heic", quality=90, icc_profile=profile, exif=exif.tobytes())
pillow_heif.from_bytes("RGB;16", image.size, (np.array(image).astype("u2") * 257).tobytes()).save(folder / "deep.heic")


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


# Pillow reads 16-bit colour but does not write it.
lines = b"".join(b"\0" + line.tobytes() for line in np.array(image).repeat(2, 2))
(folder / "deep-p3.png").write_bytes(
    b"\x89PNG\r\n\x1a\n"
    + chunk(b"IHDR", struct.pack(">IIBBBBB", *image.size, 16, 2, 0, 0, 0))
    + chunk(b"iCCP", b"P3\0\0" + zlib.compress(profile))
    + chunk(b"IDAT", zlib.compress(lines))
    + chunk(b"IEND", b"")
)

expected = {}
for name in ["turned-p3.heic", "deep.heic", "deep-p3.png"]:
    photo = ImageOps.exif_transpose(Image.open(folder / name))
    if own := photo.info.get("icc_profile"):
        photo = ImageCms.profileToProfile(photo, io.BytesIO(own), ImageCms.createProfile("sRGB"))
    corners = [photo.getpixel((x, y)) for y in (8, photo.height - 9) for x in (8, photo.width - 9)]
    expected[name] = {"width": photo.width, "height": photo.height, "corners": corners}
(folder.parent / "files.json").write_text(json.dumps(expected) + "\n")
