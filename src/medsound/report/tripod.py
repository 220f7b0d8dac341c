"""The TRIPOD+AI checklist (Collins et al., BMJ 2024), in our own words."""

from medsound.config.catalogue import audio_models, listed_baselines, settings_of
from medsound.config.schema import Params

SOURCE = "The reporting checklist for clinical prediction models (Collins et al., BMJ 2024)."
HEADER = ["Item", "Topic", "The report gives", "The author must still write"]
ITEMS = [
    ("1\u20132", "Title and abstract", "The findings", "Both, naming the population and outcome"),
    ("3\u20134", "Background and objectives", "", "Clinical context, intended use, inequalities"),
    ("5", "Data", "Source and flow of recordings", "Why these data; dates of collection"),
    ("6", "Participants", "Filters and exclusions", "Setting, eligibility, treatment"),
    ("7", "Data preparation", "Quality figures, copies, segmentation", "Recording protocol"),
    ("8", "Outcome", "Classes and their counts", "Reference standard, assessors, blinding"),
    ("9", "Predictors", "Audio features and covariates", "When and how each was measured"),
    (
        "10",
        "Sample size",
        "Subjects by class, and how many more would help",
        "Why the size is enough",
    ),
    ("11", "Missing data", "Counts, and how they are handled", "Why values are missing"),
    ("12", "Analysis", "Split, models, metrics, intervals", "Why these; every other run tried"),
    ("12d", "Differences between sites", "Sites left out in turn, if named", "How they differ"),
    ("13", "Class imbalance", "{imbalance}Calibration at the natural prevalence", ""),
    ("14", "Fairness", "Subgroups and their gaps", "Which groups matter, and why"),
    ("15", "Model output", "Probability and threshold", "What a decision should lead to"),
    ("16", "Training and evaluation", "Both are parts of one cohort", "Any external validation"),
    ("17", "Ethical approval", "", "The committee and consent"),
    ("18", "Open science", "Params and versions", "Funding, conflicts, protocol, data and code"),
    ("18d", "Registration", "", "The register and number, or that there is none"),
    ("19", "Patient and public involvement", "", "Who was involved, or that nobody was"),
    ("20", "Participants in the results", "Flow and cohort tables", "Follow-up, if any"),
    ("21", "Numbers in each analysis", "The table of fits, under Methods", ""),
    ("22", "Model specification", "The exported models", "Where others can get them"),
    ("23", "Performance", "Discrimination, calibration, subgroups, net benefit", ""),
    ("23b", "Performance by site", "Each site, if they are named", "What they mean"),
    ("24", "Model updating", "", "Any recalibration at a new site"),
    ("25\u201327", "Discussion", "The confounding audit", "Interpretation, limits, use in care"),
]
# What the report gives instead, in a study that only audits a model from elsewhere.
GIVEN_ONLY = {
    "12d": "Results within each site, if named",
    "13": "",
    "16": "Evaluation only; the model was trained elsewhere",
    "21": "The flow of recordings",
    "22": "",
}
WAYS = {"none": "No balancing", "weights": "Classes weighted equally", "noise": "Noisy copies"}


def items(params: Params) -> list[tuple[str, ...]]:
    """The checklist, with this study's own ways of balancing the classes."""
    models: dict[str, list[str]] = {"weights": ["AGEDR"]} if params.train.enabled else {}
    for name, entry in listed_baselines(params.baselines).items():
        way = settings_of(entry, params.baselines).get("imbalance", "weights")
        models.setdefault(way, []).append(name)
    imbalance = "".join(f"{WAYS[way]} for {', '.join(names)}. " for way, names in models.items())
    instead = {} if audio_models(params) else GIVEN_ONLY
    return [
        (item, topic, instead.get(item, given).format(imbalance=imbalance), owed)
        for item, topic, given, owed in ITEMS
    ]
