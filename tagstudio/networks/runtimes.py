"""ONNX Runtime and LiteRT. Each call uses one core, as callers spread their work over threads."""

import importlib
import os
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from tagstudio.errors import NotInstalledError

_Version = tuple[Path, int]

_idle: defaultdict[tuple[Path, int, bool], list[Any]] = defaultdict(list)


def onnx_session(path: Path) -> Any:
    return _onnx_session(_version(path))


@contextmanager
def interpreter(path: Path, *, inner_tensors: bool = False, content: bytes = b"") -> Iterator[Any]:
    """One that no other thread uses meanwhile. `content` is a model made from the file."""
    idle = _idle[*_version(path), bool(content)]
    try:
        lent = idle.pop()
    except IndexError:
        litert = runtime("ai_edge_litert.interpreter")
        warnings.filterwarnings("ignore", ".*experimental_preserve_all_tensors")
        # From bytes, so that the file is not held open and can be replaced.
        lent = litert.Interpreter(
            model_content=content or path.read_bytes(),
            num_threads=1,
            experimental_preserve_all_tensors=inner_tensors,
        )
        lent.allocate_tensors()
    yield lent
    idle.append(lent)


def invoke(lent: Any, values: Any) -> Any:
    """The first output, for the only input."""
    lent.set_tensor(lent.get_input_details()[0]["index"], values)
    lent.invoke()
    return lent.get_tensor(lent.get_output_details()[0]["index"])


def unpack_graph(path: Path) -> tuple[Any, list[str]]:
    """A LiteRT model that can be edited, and the kind of each of its steps, such as `CONV_2D`."""
    schema = runtime("ai_edge_litert.schema_py_generated")
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
    names = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
    kinds = [names[max(op.builtinCode, op.deprecatedBuiltinCode)] for op in model.operatorCodes]
    return model, [kinds[operator.opcodeIndex] for operator in model.subgraphs[0].operators]


def pack_graph(model: Any) -> bytes:
    """The content of a file for an edited model."""
    model.signatureDefs = []
    size = sum(len(buffer.data) for buffer in model.buffers if buffer.data is not None)
    builder = runtime("flatbuffers").Builder(size + (1 << 20))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(memoryview(builder.Bytes)[builder.Head() :])


def release(folder: Path) -> None:
    """Free the interpreters of a folder's files."""
    for version in [version for version in _idle if version[0].parent == folder]:
        del _idle[version]


def _version(path: Path) -> _Version:
    return path, path.stat().st_mtime_ns


@lru_cache(maxsize=2)
def _onnx_session(version: _Version) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    onnxruntime = runtime("onnxruntime")
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(version[0].read_bytes(), options, ["CPUExecutionProvider"])


def runtime(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise NotInstalledError(
            f"Pretrained networks need {package}, which is missing. It comes with TagStudio's "
            f"extra `pretrained`. In TagStudio's environment, run: pip install {package}"
        ) from error
