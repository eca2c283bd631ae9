"""Running a network on ONNX Runtime."""

import onnxruntime


def open_session(model: bytes) -> onnxruntime.InferenceSession:
    """Load a serialised model to run on one thread, since each core has a worker of its own."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
