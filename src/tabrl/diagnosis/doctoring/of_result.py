"""The diagnosis of a result: many runs, whose settings are known and can be tried again."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tabrl.agents import Algorithm
from tabrl.agents.catalogue import AgentLike
from tabrl.diagnosis.doctoring import run_causes, table_causes
from tabrl.diagnosis.doctoring.advice import Verdict, tested, untested
from tabrl.diagnosis.doctoring.diagnosis import Diagnosis
from tabrl.diagnosis.doctoring.patient import MANY, Patient
from tabrl.diagnosis.doctoring.run_causes import of_the_runs
from tabrl.diagnosis.doctoring.suspects import Certainty, Suspect, fault_if
from tabrl.diagnosis.doctoring.trials import Trial, Trials
from tabrl.diagnosis.doctoring.verdicts import safe_route, unexplained
from tabrl.diagnosis.doctoring.world_causes import gamma_too_small, goal_out_of_reach
from tabrl.diagnosis.doctoring.yardstick import SERIOUS, SLIGHT
from tabrl.diagnosis.findings import Finding, any_fault, faults_first
from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.model.arrays import Ints
from tabrl.training import Result
from tabrl.training.attending import progress_bar

FEW_RUNS = 10  # too few to tell bad settings from bad luck


def diagnose_result(result: Result, agent: AgentLike | None, seconds: float, progress: bool) -> Diagnosis:
    world, gamma = result.world, result.settings.gamma
    if not isinstance(world, MDP):
        return Diagnosis(result.label, world, gamma, faults_first(_without_model(result)), result=result)
    patient, advice, short_runs = Patient.of(result, world), list[Trial](), None
    if not result.finished:
        findings = [_interrupted(result)]
    elif result.settings.agent == "random" and not result.setup.about.fingerprint:
        findings = [Finding("baseline", "note", "This agent never learns. It is a baseline for those that do.")]
    else:
        with progress_bar("testing advice", progress and seconds > 0) as report:
            algorithm, obstacles = _rule_to_test(result, agent) if seconds > 0 else (None, [])
            trials = Trials(patient, algorithm, seconds, report) if algorithm else None
            findings, advice = _examined(patient, trials)
        findings += obstacles if patient.troubled else []
        short_runs = patient.short_runs
    best = None if patient.predicts else result.grades.best
    exam = patient.exam if result.steps.any() else None
    return Diagnosis(result.label, world, gamma, tuple(findings), best, exam, result, tuple(advice), short_runs)


def _rule_to_test(result: Result, agent: AgentLike | None) -> tuple[Algorithm | None, list[Finding]]:
    try:
        return result.same_algorithm(agent), []
    except InputError:
        if agent:
            raise
        message = f"No advice was tested, because the code of {result.settings.agent} is not at hand."
        return None, [Finding("not-tested", "note", message, fix="Give the rule's file, as in --agent my_rule.py.")]


def _examined(patient: Patient, trials: Trials | None) -> Verdict:
    exam, many = patient.exam, None
    suspects = [*goal_out_of_reach(exam.world), *gamma_too_small(exam)] if exam else []
    # A fault in the task explains everything, so its symptoms in training are not blamed too.
    if not any_fault(suspect.finding for suspect in suspects):
        if trials and patient.troubled and len(patient.shortfalls) < FEW_RUNS:
            many = trials.attempt({})
        if many and many.runs_short(SERIOUS if patient.falls_short else SLIGHT) <= MANY * many.runs:
            return [_bad_luck(many), *(replace(each, severity="note") for each in _symptoms(patient))], []
        suspects += _suspects_in_training(patient, trials)
    causes, advice = tested(suspects, trials, many or trials.as_it_is()) if trials else (untested(suspects), [])
    findings = faults_first([*causes, *_symptoms(patient)])
    if any_fault(findings):
        fix = "No cause stands out. Try a longer run, and less exploring toward its end."
        bare = not causes  # a symptom alone would leave nothing to try
        return [replace(each, fix=fix) if bare and each.code == "loops" else each for each in findings], advice
    if patient.falls_short:
        return [unexplained(patient.exam), *findings], advice
    return [*_reassurances(patient), *findings], advice


def _reassurances(patient: Patient) -> Iterator[Finding]:
    """What looks wrong, and is not."""
    if exam := patient.exam:
        yield from run_causes.price_of_exploring(patient, exam)
        if patient.result.setup.about.on_policy:
            shortfall, strict = (float(np.median(each)) for each in (patient.shortfalls, patient.strict_shortfalls))
            yield from safe_route(exam, shortfall, strict, patient.target_epsilon)


def _suspects_in_training(patient: Patient, trials: Trials | None) -> Iterator[Suspect]:
    """In the order in which their remedies are tried. With nothing to learn from, no other cause matters."""
    result, exam, harmful = patient.result, patient.exam, patient.falls_short
    yield from _diverged(result)
    if patient.typical is None or not patient.troubled:
        return
    for suspect in (*_never_updated(patient), *(run_causes.no_reward(patient) if exam else ())):
        yield suspect
        if suspect.finding.severity == "fault":
            return
    improving = run_causes.still_improving(result, harmful)
    rising = improving.certainty is Certainty.LIKELY
    yield from run_causes.epsilon_decayed_early(patient, rising)
    yield from run_causes.epsilon_too_large(patient)
    yield from run_causes.alpha_too_large(patient, rising)
    yield improving
    yield from run_causes.alpha_too_small(patient, rising)
    if exam:
        for finding in table_causes.barely_explored(exam, result.setup.first_q, _visits(patient, trials), harmful):
            yield Suspect(finding, run_causes.more_exploring(patient))
    yield from run_causes.first_values_too_high(patient)


def _symptoms(patient: Patient) -> Iterator[Finding]:
    result, exam = patient.result, patient.exam
    yield from run_causes.epsilon_hardly_decays(result)
    if exam is None:
        return
    looping = np.flatnonzero(result.loops & ~result.optimal & ~result.diverged)
    if looping.size:
        run = patient.typical if patient.typical in looping else looping[len(looping) // 2]
        assert run is not None
        opening, named = "The greedy policy", result.settings.first_run + run
        if len(result.q) > 1:
            opening += f" can go round forever in {of_the_runs(len(looping), result)}. In run {named}, it"
        harmful = patient.falls_short and len(looping) > len(result.q) / 2
        yield table_causes.loop(patient.exam_of(run), patient.yardstick, opening, harmful)
    # What is built in strays outside the possible returns only as its method or its first values allow.
    if result.setup.about.fingerprint:
        initial = result.setup.first_q[exam.world.legal]
        yield from table_causes.impossible_values(exam, exam.world.legal, initial, True, patient.falls_short)


def _visits(patient: Patient, trials: Trials | None) -> Ints | None:
    """The typical run's counts. Runs repeat exactly, so it can be trained again to get them."""
    result, run = patient.result, patient.typical or 0
    if result.settings.count_visits:
        return np.asarray(result.visits[run])
    again = trials and trials.retrain({"runs": 1, "first_run": result.settings.first_run + run, "count_visits": True})
    return again.visits[0] if again else None


def _diverged(result: Result) -> Iterator[Suspect]:
    if count := int(result.diverged.sum()):
        message = f"In {of_the_runs(count, result)} the values blew up, beyond any return that there could be."
        alpha = result.settings.alpha
        smaller = [{"alpha": float(f"{alpha / factor:.2g}")} for factor in (4, 20)] if isinstance(alpha, float) else []
        fix = "Lower α." + (" Check that the rule subtracts the old value." if result.setup.about.fingerprint else "")
        yield Suspect(Finding("diverged", fault_if(count > len(result.q) / 10), message, fix=fix), smaller)


def _never_updated(patient: Patient) -> Iterator[Suspect]:
    result = patient.result
    if (result.q == result.setup.first_q).all() and not run_causes.unrewarded(result).all() and result.episodes.all():
        message = "Rewards were seen, but no value ever changed."
        fix = "Check that the rule writes to the table."
        yield Suspect(Finding("never-updated", fault_if(patient.falls_short), message, fix=fix))


def _bad_luck(many: Trial) -> Finding:
    short = many.runs_short(SERIOUS)
    message = f"This was bad luck. Of {many.runs} runs with the same settings, {short} fall far short"
    message += f" and {many.optimal_runs} end optimal." if many.optimal_runs else "."
    return Finding("bad-luck", "note", message, fix="Judge settings by many runs.", command=many.to_paste)


def _interrupted(result: Result) -> Finding:
    settings = result.settings
    done = getattr(result, settings.unit).mean()
    message = (
        f"Training was stopped after {done:,.0f} of {settings.budget:,} {settings.unit}, so no cause is named yet."
    )
    return Finding("interrupted", "note", message, fix="Finish it: tabrl train --resume FILE, or result.train_on().")


def _without_model(result: Result) -> Iterator[Finding]:
    message = (
        f"{result.world.name} has no model, so there is no exact answer to grade against, and no advice is tested."
    )
    yield Finding("no-model", "note", message)
    yield from untested(list(_diverged(result)))
    if not result.finished:
        yield _interrupted(result)
    elif count := int(run_causes.unrewarded(result).sum()):
        message = f"In {of_the_runs(count, result)} no reward was ever seen, so there was nothing to learn from."
        fix = "Train longer, or start from optimistic values."
        yield Finding("no-reward", fault_if(count > len(result.q) / 2), message, fix=fix)
    else:
        yield from untested([run_causes.still_improving(result, harmful=False)])
