"""Running a network on ONNX Runtime."""

from pathlib import Path

from onnxruntime import InferenceSession as Session
from onnxruntime import SessionOptions


def open_session(model: bytes | Path) -> Session:
    """Load a serialised model to run on one thread, since each core has a worker of its own."""
    options = SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return Session(model, options, providers=["CPUExecutionProvider"])
