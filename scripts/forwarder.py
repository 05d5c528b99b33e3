"""A 64-bit Windows DLL with no code, whose one export points to a function of another DLL."""

import struct

HEADERS = 0x200
SECTION = 0x200
PAGE = 0x1000


def dll(name: str, export: str, target: str) -> bytes:
    """`target` is spelled `library.function`."""
    tables = PAGE + 40  # after the export directory: one address, one name, one ordinal
    name_at = tables + 10
    export_at = name_at + len(name) + 1
    target_at = export_at + len(export) + 1
    exports = struct.pack("<12x7I", name_at, 1, 1, 1, tables, tables + 4, tables + 8)
    # An address that lies inside the export section is read as the name to forward to.
    exports += struct.pack("<IIH", target_at, export_at, 0) + f"{name}\0{export}\0{target}\0".encode()

    dos = struct.pack("<2s58xI", b"MZ", 64)
    file = struct.pack("<4sHH12xHH", b"PE", 0x8664, 1, 240, 0x2022)  # x86-64, one section, a DLL
    layout = struct.pack("<H22xQII", 0x20B, 0x180000000, PAGE, SECTION)  # PE32+, base address, alignments
    image = struct.pack("<H6xH6xII4xHH36xI", 6, 6, 2 * PAGE, HEADERS, 3, 0x140, 16)  # Vista or later, movable
    directories = struct.pack("<II120x", PAGE, len(exports))
    section = struct.pack("<8s4I12xI", b".edata", len(exports), PAGE, SECTION, HEADERS, 0x40000040)
    headers = dos + file + layout + image + directories + section
    return headers.ljust(HEADERS, b"\0") + exports.ljust(SECTION, b"\0")
