import json


def run_json(run, command):
    """The one strict JSON object that a command prints."""

    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    status, out, err = run(f"{command} --json")
    assert status == 0, err
    return json.loads(out, parse_constant=refuse)
