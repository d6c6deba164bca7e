#!/usr/bin/env bash
# Saves notes.md and a small spreadsheet in each format, with pandoc and LibreOffice, for test_office.py.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
save() { soffice --headless --convert-to "$1" --outdir "$scratch/saved" "$2" >/dev/null; }
for format in docx odt epub pptx; do pandoc notes.md -o "$scratch/pandoc.$format"; done
python3 - "$scratch/hives.xlsx" <<'PYTHON'
import datetime, sys, xlsxwriter
with xlsxwriter.Workbook(sys.argv[1], {"default_date_format": "yyyy-mm-dd"}) as book:
    hives, stores = book.add_worksheet("Hives"), book.add_worksheet("Stores")
    hives.merge_range("B1:D1", "Hive weights")
    rows = [["Hive", "Weighed on", "Weight"], ["North", datetime.date(2024, 1, 5), 21.5], [], ["दक्षिण", datetime.date(2024, 2, 6), 18]]
    for number, row in enumerate(rows, 2):
        hives.write_row(number, 1, row)
    stores.write_row(0, 0, ["Item", "Count"])
    stores.write_row(1, 0, ["Fondant", 4])
PYTHON
save ods "$scratch/hives.xlsx"
for format in xlsx xls; do save $format "$scratch/saved/hives.ods"; done
for format in docx doc rtf epub pdf; do save $format "$scratch/pandoc.odt"; done
save odt "$scratch/pandoc.docx"
for format in pptx odp; do save $format "$scratch/pandoc.pptx"; done
for file in "$scratch"/saved/*; do mv "$file" "$scratch/libreoffice.${file##*.}"; done
rm -f samples.zip
python3 -m zipfile -c samples.zip "$scratch"/pandoc.* "$scratch"/libreoffice.*
