"""A backbone in ONNX Runtime, on one thread."""

from pathlib import Path

import onnxruntime


def session(graph, weights_folder):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(weights_folder))
    return onnxruntime.InferenceSession(Path(graph).read_bytes(), options)
