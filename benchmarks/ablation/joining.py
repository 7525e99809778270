"""Does joining fragments mend sub-texts, and do CORE's embeddings do better than geometry alone?"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from benchmarks.ablation.report import gain, mean_and_spread
from benchmarks.ablation.runs import Arms, Run
from benchmarks.ablation.statistics import Counts, count, hmeans, recalls, sub_texts
from textdet.formats.records import TextInstance
from textdet.inference.decoding import DecodingSettings, Outlines, choose_outlines, trace_outlines
from textdet.scoring.iou import Ranking, match_by_iou
from textdet.scoring.scene import Scene
from textdet.scoring.thresholds import summarise_at
from textdet.tables import Table
from textdet.training.predictor import build_pipeline
from textdet.training.stored_models import load_stored_model

# The least scores, the gaps and the least similarities that validation chooses among.
_WAYS = {
    "dropping alone": ((2,), (0,), (-1,)),  # no fragment is sure enough; those inside a line go
    "geometry": ((0.2, 0.35, 0.5), (0, 1), (-1,)),
    "embeddings": ((0.2, 0.35, 0.5), (0, 1), (0.8,)),
}
_HEADER = (
    *(
        "Arm",
        "Joined by",
        "Hmean",
        "Gain over the row above",
        "Gain over the first",
        "Recall",
        "Sub-texts",
    ),
    *("At the control's recall: recall", "Hmean", "sub-texts", "Chosen: score, gap, similarity"),
)

Traced = Sequence[tuple[Sequence[TextInstance], Outlines]]


def joining_table(stage: str, arms: Arms) -> Table:
    controls = next(iter(arms.values()))
    wanted = [float(recalls(run.test_counts())) for run in controls]
    rows, control, above = [], None, None
    for arm, runs in arms.items():
        seeds = [
            run.remembered("joining", partial(_compare_ways, run, recall))
            for run, recall in zip(runs, wanted, strict=True)
        ]
        for way in (way for way in ("nothing", *_WAYS) if way in seeds[0]):
            own, level = np.stack([seed[way] for seed in seeds], axis=1)
            control = own if control is None else control
            above = own if way == "nothing" or above is None else above
            chosen = (", ".join(f"{x:g}" for x in seed[f"{way} settings"]) for seed in seeds)
            rows.append(
                (
                    *(arm, way, mean_and_spread(hmeans(own)), gain(own, above), gain(own, control)),
                    *(recalls(own).mean(), f"{sub_texts(own).mean():.1f}"),
                    *(recalls(level).mean(), hmeans(level).mean()),
                    *(f"{sub_texts(level).mean():.1f}", "; ".join(filter(None, chosen))),
                )
            )
            above = own
    return Table(f"{stage}: joining", _HEADER, rows)


def _compare_ways(run: Run, recall: float) -> dict[str, Counts]:
    """For each way, the test counts at its own threshold and at that recall, and its settings."""
    cfg, model, _, curved = load_stored_model(run.model, "auto")
    pipeline = build_pipeline(cfg, model, curved_data=curved)
    validation, test = (
        [(each.instances, trace_outlines(pipeline.network(each.image))) for each in run.images(s)]
        for s in ("VAL", "TEST")
    )
    plain = pipeline.settings.decoding
    candidates = {"nothing": [plain]} | {
        way: [
            replace(plain, join=True, join_score=score, join_gap=gap, join_similarity=similarity)
            for score, gap, similarity in product(*grid)
        ]
        for way, grid in _WAYS.items()
        if way != "embeddings" or model.get_submodule("roi_heads").contrast is not None
    }
    results = {}
    for way, choices in candidates.items():
        tried = [(each, summarise_at(_scenes(validation, each), "iou", None)) for each in choices]
        best, metrics = max(tried, key=lambda pair: pair[1]["hmean"])
        scenes = _scenes(test, best)
        thresholds = metrics["score_threshold"], _threshold_for(recall, scenes)
        results[way] = np.stack([count([each.above(t) for each in scenes]) for t in thresholds])
        chosen = [best.join_score, best.join_gap, best.join_similarity] if best.join else []
        results[f"{way} settings"] = np.array(chosen)
    return results


def _scenes(images: Traced, settings: DecodingSettings) -> list[Scene]:
    scenes = []
    for truths, outlines in images:
        found = zip(*choose_outlines(outlines, settings), strict=True)
        scenes.append(Scene(truths, [TextInstance(p, score=float(s)) for p, s in found]))
    return scenes


def _threshold_for(recall: float, scenes: Sequence[Scene]) -> float:
    """The highest that reaches the recall, or 0 if none does."""
    ranking = Ranking(list(map(match_by_iou, scenes)))
    return float(ranking.scores[ranking.recalls >= recall].max(initial=0))
