"""Write memories that have rules."""

import json

from helpers import write


def write_rules(store, name, *rules, body="Do not."):
    fields = f"name: {name}\ndescription: About {name}\nrules: {json.dumps(rules)}"
    return write(store / f"{name}.md", f"---\n{fields}\n---\n{body}\n")
