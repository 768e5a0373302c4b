"""One detector for each mistake. A fault needs exact evidence from this run; a harmless habit is a note at most."""

from collections.abc import Sequence

from tabrl.diagnosis.checking.mistakes import acting, endings, limits, program, seeds, targets
from tabrl.diagnosis.checking.record import Record
from tabrl.diagnosis.checking.study import Study
from tabrl.diagnosis.findings import Finding, any_fault

OF_ANY_RUN = (
    acting.state_not_advanced,
    acting.state_advanced_early,
    acting.no_reward,
    acting.epsilon_inverted,
    targets.integer_table,
    seeds.reseeded_every_episode,
    limits.prefers_worst,
)
OF_AN_EXPLAINED_RUN = (
    targets.wrong_target,
    targets.missing_subtraction,
    targets.wrong_formula,
    endings.bootstraps_past_end,
    endings.truncation_as_end,
    endings.last_step_skipped,
    limits.reward_changed,
    limits.ignores_future,
    limits.unexplained_updates,
)


def find_in_run(study: Study) -> list[Finding]:
    if root_cause := acting.never_reset(study) or targets.shared_rows(study) or acting.update_outside_loop(study):
        return [root_cause]  # of which all else is a symptom
    found = [detect(study) for detect in OF_ANY_RUN]
    if study.explanation and not (study.run.stuck or study.run.early):  # which spoil every update as it is
        found += [detect(study.explanation) for detect in OF_AN_EXPLAINED_RUN]
    findings = [finding for finding in found if finding]
    if not (study.explanation or any_fault(findings)):
        findings.append(limits.unidentified(study))
    return findings


def find_in_program(record: Record, studies: Sequence[Study], cause_known: bool) -> list[Finding]:
    found = [*program.outdated(record), program.bad_ending(record, cause_known), seeds.unseeded(record, studies)]
    found.append(limits.table_forgotten(studies))
    if not studies and record.ending.kind == "finished":
        found.append(limits.nothing_to_check(record))
    return [finding for finding in found if finding]
