"""What a form's field shows."""

import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any, NamedTuple

from pypdfium2 import raw

from rasor._formats.pdf.calls import string

_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_NUMBER = re.compile(r"-?(?:\d{1,20}(?:\.\d{0,30})?|\.\d{1,30})")
_PERCENT = re.compile(r"AFPercent_Format\( ?(\d)\b")


class Widget(NamedTuple):
    value: str
    name: str
    is_ticked: bool | None = None
    may_look_otherwise: bool = False  # than its value reads
    script: str = ""  # that formats its value

    def shown(self, appearance: str) -> str:
        """A program that fills in a form often leaves its look as it was, so a number must agree with the value."""
        if not _NUMBER.fullmatch(self.value):
            return appearance or self.value
        percent = _PERCENT.search(self.script)
        if _shows(appearance, Decimal(self.value)) and (not percent or "%" in appearance):
            return appearance
        with localcontext(rounding=ROUND_HALF_UP):
            return f"{Decimal(self.value):.{percent[1]}%}" if percent else self.value


def widget_of(form: Any, annotation: Any) -> Widget | None:
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind == raw.FPDF_FORMFIELD_PUSHBUTTON:
        return None
    if kind <= 0:  # it has lost its field, as when pages were merged
        value, name, state = (string(raw.FPDFAnnot_GetStringValue, annotation, key) for key in (b"V", b"T", b"AS"))
        return Widget(state, name, state != "Off") if state else Widget(value, name, None, not value)
    name = string(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
    name = name or string(raw.FPDFAnnot_GetFormFieldName, form, annotation).rpartition(".")[2]
    if kind in _BOXES:
        option = string(raw.FPDFAnnot_GetFormFieldExportValue, form, annotation)
        return Widget(option, name, bool(raw.FPDFAnnot_IsChecked(form, annotation)))
    if kind == raw.FPDF_FORMFIELD_SIGNATURE:
        return Widget("", name, None, True)
    if kind not in _CHOICES and raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return None
    options = range(raw.FPDFAnnot_GetOptionCount(form, annotation) if kind in _CHOICES else 0)
    chosen = [option for option in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, option)]
    labels = ", ".join(string(raw.FPDFAnnot_GetOptionLabel, form, annotation, option) for option in chosen)
    value = labels or string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
    script = string(raw.FPDFAnnot_GetFormAdditionalActionJavaScript, form, annotation, raw.FPDF_ANNOT_AACTION_FORMAT)
    has_no_value = not value and kind not in _CHOICES and not raw.FPDFAnnot_HasKey(annotation, b"V")
    return Widget(value, name, None, has_no_value or bool(script and value), script)


def _shows(text: str, number: Decimal) -> bool:
    """With its sign, and its digits but for rounding."""
    shown, stored = re.sub(r"[^0-9]", "", text), "".join(map(str, number.as_tuple().digits))
    if not shown or (number < 0 and not re.search(r"[-−(]", text)):
        return False
    if not (shown := shown.lstrip("0")[:50]):
        return number == 0
    return abs(Decimal(f"0.{shown}0") - Decimal(f"0.{stored}")) <= Decimal("0.5").scaleb(-len(shown))
