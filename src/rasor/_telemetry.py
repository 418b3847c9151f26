"""Switches off the usage reports of the libraries that rasor runs on. Importing `rasor` does it, for every route."""

import os
import sys


def switch_off_telemetry() -> None:
    """A variable that the user set is left alone. Each library reads its own once, when it starts."""
    # For a library that was imported before rasor, only its own switch is left.
    if _set_unless_chosen("ORT_DISABLE_TELEMETRY") and (onnxruntime := sys.modules.get("onnxruntime")):
        onnxruntime.disable_telemetry_events()
    if _set_unless_chosen("HF_HUB_DISABLE_TELEMETRY") and (hub := sys.modules.get("huggingface_hub.constants")):
        vars(hub)["HF_HUB_DISABLE_TELEMETRY"] = True


def _set_unless_chosen(variable: str) -> bool:
    if os.environ.get(variable):
        return False
    os.environ[variable] = "1"
    return True
