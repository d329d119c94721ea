"""Look for the masters' own text, and the tests' answers, in whatever students are given."""

import base64
import io
import json
import re
import tarfile
import zipfile

from bs4 import BeautifulSoup

from regressionlab import lessons
from tests import masters


def secrets_in(master):
    """Telling pieces of its solutions, hidden tests and mark schemes, read from the file itself."""
    found = []
    for cell in json.loads(master.read_bytes())["cells"]:
        source = "".join(cell["source"])
        hidden = re.findall(r"BEGIN (?:SOLUTION|HIDDEN|MARK).*\n((?s:.*?))\n.*END [A-Z]+", source)
        if cell["metadata"].get("nbgrader", {}).get("solution") and not hidden:
            hidden = [source]
        text = "\n".join(hidden + re.findall(r"Mark scheme\..*", source))
        if cell["cell_type"] == "code":
            lines = map(str.strip, text.splitlines())
            found += [line for line in lines if len(line) > 24 or re.match(r"\w+ = \d", line)]
        else:  # runs of plain words, which survive rendering
            found += [words.strip() for words in re.findall(r"[a-zA-Z ,]{40,}", text)]
    return found


def secrets_of(topic):
    return secrets_in(masters.path_of(topic))


def private_code(checks):
    """The lines of a `checks.py` that hold its slips, and the heads of its helpers."""
    lines = map(str.strip, checks.read_text("utf-8").splitlines())
    return [
        line for line in lines if re.match(r"(answer=|also=|def _\w+_(cases|slips)).{16}", line)
    ]


def all_secrets():
    answers = "\n".join(p.read_text("utf-8") for p in masters.ROOT.glob("tests/answers/*.py"))
    found = re.findall(r"^(?:right|slip|wrong)\(.{20,}", answers, re.M)
    found += [f"{topic}/checks.py" for topic in lessons.installed()]
    found += [s for p in masters.ROOT.glob("notebooks/*/checks.py") for s in private_code(p)]
    return found + [s for p in masters.ROOT.glob("notebooks/*/*.ipynb") for s in secrets_in(p)]


def texts(name, data):
    """All the text in a file: inside archives, notebooks, pages, and zips that are in base64."""
    if name.endswith((".zip", ".whl")):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return [text for n in archive.namelist() for text in texts(n, archive.read(n))]
    if name.endswith(".tar.gz"):
        with tarfile.open(fileobj=io.BytesIO(data)) as archive:
            files = [(e.name, archive.extractfile(e).read()) for e in archive if e.isfile()]
        return [text for file in files for text in texts(*file)]
    found = [data.decode(errors="replace"), f"a file called {name}"]
    if name.endswith(".ipynb"):
        found += ["".join(cell["source"]) for cell in json.loads(data)["cells"]]
    if name.endswith(".html"):
        found.append(BeautifulSoup(data, "html.parser").text)
    for packed in re.findall(r"UEsDB[\w+/]{100,}=*", found[0]):
        found += texts(".zip", base64.b64decode(packed))
    return found


def found_in(paths, secrets):
    files = filter(lambda path: path.is_file(), paths)
    everything = "\n".join({text for path in files for text in texts(path.name, path.read_bytes())})
    assert everything and secrets
    return [secret for secret in secrets if secret in everything]
