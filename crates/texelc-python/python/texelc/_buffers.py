"""Takes the bytes of any object that has them."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from typing_extensions import Buffer
else:
    Buffer = Any

__all__ = ["Buffer", "as_bytes", "source_bytes"]


def as_bytes(data: Buffer) -> bytes:
    """In C order. Other buffers are copied, since a thread could change them while native code runs."""
    return data if isinstance(data, bytes) else memoryview(data).tobytes()


def source_bytes(source: str | Buffer) -> bytes:
    return source.encode() if isinstance(source, str) else as_bytes(source)
