"""How PyTorch computes during a run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

# oneDNN keeps a kernel for each shape of product. Shapes seldom recur, and a full cache doubles the memory.
_KERNEL_CACHES = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "16", "LRU_CACHE_CAPACITY": "16"}


@contextmanager
def tuned_torch() -> Iterator[None]:
    """For the run alone, since these settings reach the caller's own code, and the programs that it starts."""
    added = {name: value for name, value in _KERNEL_CACHES.items() if name not in os.environ}
    os.environ.update(added)
    had_cudnn = torch.backends.cuda.cudnn_sdp_enabled()
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for every shape of batch
    torch.set_flush_denormal(True)  # tiny gradients otherwise slow a CPU several times over
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.backends.cuda.enable_cudnn_sdp(had_cudnn)
        for name in added:
            os.environ.pop(name, None)


def has_bf16(device: torch.device) -> bool:
    """Emulated bf16 is slower than float32, so only hardware support counts."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_bf16") or features.get("amx_bf16"))
