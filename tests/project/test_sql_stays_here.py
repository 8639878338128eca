import ast
import re
from pathlib import Path

import tagstudio

PACKAGE = Path(tagstudio.__file__).parent
SQL = re.compile(r"\b(SELECT|(INSERT|REPLACE) INTO|DELETE FROM|UPDATE|WHERE|PRAGMA|CREATE TABLE) ")


def test_only_the_project_package_holds_sql():
    holders = {
        path.relative_to(PACKAGE).parts[0]
        for path in PACKAGE.rglob("*.py")
        if SQL.search(source := path.read_text("utf-8"))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Constant) and SQL.search(str(node.value))
    }
    assert holders == {"project"}
