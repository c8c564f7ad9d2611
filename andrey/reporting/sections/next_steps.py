"""The runs that would settle most of what is open."""

from typing import Any

from andrey.knowledge.questions import open_questions
from andrey.methods.registry import DEFAULT_METHOD
from andrey.reporting.study import Study


def facts(study: Study) -> dict[str, Any] | None:
    method, outcome = study.plan.method, study.outcome and study.outcome.name
    takes_knowledge = method is not None and "first" in method.keywords()
    takes_knowledge &= study.table.recipe is None  # series that feed each other have no first
    knowledge = study.plan.knowledge
    undecided = [link for link in study.links if not link.is_dictated]
    questions = open_questions(study.graph, study.shown.shown_edges(), knowledge)
    questions = [question for question in questions if question.name != outcome]
    at_outcome = [
        link
        for link in undecided
        if outcome in link.edge[::2] and (">" not in link.edge.mark or link.edge.source == outcome)
    ]
    is_last = knowledge is not None and outcome in knowledge.last
    steps = {
        "open_at_outcome": len(at_outcome) if takes_knowledge and not is_last else 0,
        "questions": questions[: 1 if at_outcome else 2] if takes_knowledge else [],
        "tries_hidden": study.plan.algorithm == DEFAULT_METHOD and bool(study.doubts.confounded),
        "tries_reruns": not study.result.resampled and "stability" not in study.omissions,
    }
    return steps if any(steps.values()) else None
