"""Writes small PDFs by hand."""

from contextlib import closing
from io import BytesIO

import pypdfium2 as pdfium


def pdf(*pages, info="", font="Helvetica", link=None):
    """A page is a list of lines, each a size and a text, where a size of 0 is a gap. None is a page with a picture.

    A line may also have an x and a y of its own.
    """
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", f"<</Type/Font/Subtype/Type1/BaseFont/{font}>>", f"<<{info}>>"]
    annotation = f"/Annots[<</Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI({link})>>>>]" if link else ""
    for lines in pages:
        content, y = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /CS /G /BPC 8 ID A EI Q" if lines is None else "", 800
        for size, text, *place in lines or ():
            y -= 1.2 * size or 12
            content += f"BT /F {size} Tf {' '.join(map(str, place or (50, y)))} Td ({text}) Tj ET\n" * bool(text)
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
        resources = "/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects)} 0 R{annotation}>>")
    kids = " ".join(f"{n} 0 R" for n in range(6, len(objects) + 1, 2))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, own in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{own}\nendobj\n"
    trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info 4 0 R>>\nstartxref\n{len(body)}\n%%EOF"
    return (body + table + trailer).encode("latin-1")


def scanned(content):
    """The same pages as pictures."""
    with closing(pdfium.PdfDocument(content)) as source, closing(pdfium.PdfDocument.new()) as scan:
        for page in source:
            picture, copy = pdfium.PdfImage.new(scan), scan.new_page(*page.get_size())
            picture.set_bitmap(page.render(scale=3, grayscale=True))
            picture.set_matrix(pdfium.PdfMatrix().scale(*page.get_size()))
            copy.insert_obj(picture)
            copy.gen_content()
        scan.save(saved := BytesIO())
    return saved.getvalue()
