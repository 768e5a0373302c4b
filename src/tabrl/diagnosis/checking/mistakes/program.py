"""What stops a program, or would have."""

import re

from tabrl.diagnosis.checking.mistakes.wording import finding
from tabrl.diagnosis.checking.record import Array, Ending, Record
from tabrl.diagnosis.findings import Finding
from tabrl.words import many

ADVICE = {
    r"SyntaxError|IndentationError|TabError": "Python cannot read this. Check the brackets, colons and indentation.",
    r"NameError|UnboundLocalError": "Check the spelling, and that the name is given a value before this line.",
    r"KeyError": "A state or action has no entry yet. Use a defaultdict, or `.get(key, 0.0)`.",
    r"IndexError.*(bounds|range)": "Make the table as large as the numbers of states and actions, with states first.",
    r"IndexError|indices must be": "Index the table with whole numbers. Bin an observation that is made of floats.",
    r"unhashable": "A list or an array cannot be a key. Use `tuple(state)`.",
    r"values to unpack|cannot unpack": "Give a name for each value. Gymnasium's reset() gives 2, and step() 5.",
    r"Invalid value .* for dtype 'int": "Make it a table of floats: fill it with 0.0 and not 0.",
    r"ResetNeeded": "Call reset() before the first step().",
    r"DeprecatedEnv|NameNotFound|VersionNotFound": "Use an id that `gymnasium.pprint_registry()` lists.",
    r"has no attribute '(bool8|float|int)'": "NumPy has dropped that name. Use Python's own bool, float or int.",
}
LONG_EPISODE = 50_000


def outdated(record: Record) -> list[Finding]:
    return [finding(slip.code, "fault", record.places[slip.place], slip.problem, slip.fix) for slip in record.slips]


def bad_ending(record: Record, cause_known: bool) -> Finding | None:
    """`cause_known` says that a fault in learning was found, of which an episode that never ends is only a symptom."""
    ending, steps = record.ending, record.steps
    if ending.kind == "finished":
        return None
    if ending.kind == "crashed":
        return _crash(ending, len(steps))
    if ending.kind == "killed":
        message = f"The program's process ended without a result ({ending.error}), so nothing could be checked."
        return finding("crash", "fault", None, message, "Run it on its own, and see how it ends.")
    if stuck := next((loop for loop in ending.loops if loop.endless), None):
        message = f"Nothing in this loop changes its condition. It was stopped after {many(len(steps), 'step')}."
        return finding("endless-loop", "fault", stuck.place, message, "Move the count on inside the loop.")
    latest = steps[steps["episode"] == steps["episode"][-1]] if len(steps) else steps
    endless = ending.kind == "cycle" or _is_endless(latest, len(steps), ending)
    if endless and not cause_known:
        return _endless_episode(record, len(latest), bool(latest["terminated"].any() | latest["truncated"].any()))
    if ending.kind == "seconds" and ending.idle_share > 0.5:
        message = "The program was still at this line when time ran out, and had long stopped taking steps."
        fix = "If this is a loop, check that its condition can change. If it is only slow, raise --max-seconds."
        return finding("endless-loop", "fault" if ending.loops else "note", ending.place, message, fix)
    if endless:
        message = f"The program was stopped in an episode that had gone on for {many(len(latest), 'step')}."
        return finding("stopped-early", "note", None, message, "Mend the fault above, which is the likely cause.")
    message = f"The program was stopped after {many(len(steps), 'step')}. What it does after that was not checked."
    return finding("stopped-early", "note", None, message, f"To see more, raise --max-{ending.kind}.")


def _is_endless(episode: Array, all_steps: int, ending: Ending) -> bool:
    """A task may rightly be one long episode, but not after it has ended, nor in a loop that only its end can stop."""
    if len(episode) < max(LONG_EPISODE, all_steps / 2):
        return False
    uncounted = bool(ending.loops) and not re.search("[<>]", ending.loops[0].place.text)
    after_its_end = episode[-LONG_EPISODE:]["terminated"].mean() > 0.5
    return bool(after_its_end or (uncounted and len(episode) > max(10 * LONG_EPISODE, 0.9 * all_steps)))


def _endless_episode(record: Record, length: int, was_over: bool) -> Finding:
    steps = record.steps[-1000:]
    states = [repr(record.things[state])[:30] for state in dict.fromkeys(steps["after"].tolist())]
    message = f"An episode never ends: it was stopped after {many(length, 'step')}."
    shown = f"The agent was last in {'state' if len(states) == 1 else 'states'} {', '.join(states[:8])}."
    fix = "A greedy policy can go round in circles. Give this loop a limit on its steps."
    if record.ending.kind != "cycle":
        fix = "Check that the goal can be reached, and that step() reports it. Give this loop a limit on its steps."
    if was_over:
        fix = "The environment said that the episode was over. Leave the loop on `terminated or truncated`."
    return finding("endless-episode", "fault", record.places[steps["place"][-1]], message, fix, shown)


def _crash(ending: Ending, steps: int) -> Finding:
    error = " ".join(ending.error.split())[:300]
    when = f"after {many(steps, 'step')}" if steps else "before its first step"
    if error.startswith(("ModuleNotFoundError", "DependencyNotInstalled")):
        message = f"The program needs something that is not installed here, and stopped {when}. {error}"
        return finding("could-not-run", "note", ending.place, message, "Install it beside tabrl, and check again.")
    if error.startswith(("FileNotFoundError", "UnicodeDecodeError")) or "non-existent directory" in error:
        message = f"The program needs a file or folder that it cannot open here, and stopped {when}. {error}"
        fix = "Keep the file beside the program, name it relative to that, and give open() its encoding."
        return finding("could-not-run", "note", ending.place, message, fix)
    if error.startswith("EOFError") or (ending.asked_for_input and error.endswith("''")):
        message = f"The program waits for someone to type an answer, and stopped {when}."
        return finding("could-not-run", "note", ending.place, message, "Give it a default for an empty answer.")
    if "Anything" in error:
        message = f"The program depends on its window, and there was none, so it stopped {when}."
        return finding("could-not-run", "note", ending.place, message, "Keep the world apart from its drawing.")
    if error.startswith("SystemExit"):
        message = f"The program chose to leave {when}, with {error}"
        hint = None if steps else "If it needs arguments, give them: `tabrl check FILE -- ARGUMENTS`."
        return finding("stopped-early" if steps else "could-not-run", "note", ending.place, message, hint)
    advice = next((advice for pattern, advice in ADVICE.items() if re.search(pattern, error)), None)
    return finding("crash", "fault", ending.place, f"The program crashed {when}. {error}", advice)
