"""Running the examples of a page as a reader would, in order, but with small files and short training runs."""

import doctest
import os
import re
import runpy
import shlex
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from rasor._cli.main import run

PROJECT = Path(__file__).parents[1]

# They install the project or run its tests, which .ci/run and .ci/check-install do.
_LEFT_OUT = re.compile(r"python3 -m venv|pip install|\. \.venv")
_BLOCK = re.compile(r"^```(sh|python|pycon)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(r"[^\n]*<<'?EOF'?\n.*?\nEOF\n|(?:[^\n]*\\\n)*[^\n]+\n", re.DOTALL)
_ONE_STEP = "--set epochs=0.01 --set batch_size=4 --set workers=0"
# What would take hours or a large download, and what stands in for it.
_SMALLER = {
    r"(rasor train (?:.|\\\n)*?)( +#.*)?$": rf"\1 {_ONE_STEP}",
    r"(scripts/generate_questions.py [^#]*)": r"\1 --model writer --epochs 1 --draws 1 ",
    r"(benchmarks/paper.py .*my-results)": r"\1 --rows endpoints --grid epochs=0.01 --seeds 2",
}


def blocks_of(page):
    return _BLOCK.findall(page.read_text(encoding="utf-8"))


def run_page(page):
    names = {"__name__": "__main__"}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with ExitStack() as servers, patch.dict(os.environ, PATH=path):
        for language, typed in blocks_of(page):
            code = typed.replace(":8000", f":{port}").replace("rasor serve", f"rasor serve --port {port}")
            if language == "python":
                exec(compile(code, page.name, "exec"), names)
            elif language == "pycon":
                session = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), 0)
                assert not doctest.DocTestRunner().run(session, clear_globs=False).failed
                names = session.globs
            else:
                for command in _COMMAND.findall(code):
                    if not _LEFT_OUT.match(command):
                        _run_command(command.strip(), servers)


def _run_command(command, servers):
    for pattern, smaller in _SMALLER.items():
        command = re.sub(pattern, smaller, command, count=1)
    words = [] if "<<" in command else shlex.split(command.replace("\\\n", " "), comments=True)
    if words[:2] == ["rasor", "serve"]:
        servers.callback(servers.enter_context(subprocess.Popen([word for word in words if word != "&"])).terminate)
    elif not words or {"|", ">", "<"} & set(words) or words[0] not in ("rasor", "python"):
        subprocess.run(["bash", "-eo", "pipefail", "-c", command.replace("curl ", "curl --fail ")], check=True)
    elif words[0] == "rasor":  # in this process, which has its libraries loaded
        assert run(words[1:]) == 0, command
    else:
        script = PROJECT / words[1]
        with patch.object(sys, "argv", words[1:]), patch.object(sys, "path", [str(script.parent), *sys.path]):
            runpy.run_path(str(script), run_name="__main__")
