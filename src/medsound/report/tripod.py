"""The TRIPOD+AI checklist (Collins et al., BMJ 2024), in our own words."""

# item numbers, topic, what the report gives, what the author must still write
ITEMS = [
    ("1\u20132", "Title and abstract", "The findings", "Both, naming the population and outcome"),
    ("3\u20134", "Background and objectives", "", "Clinical context, intended use, inequalities"),
    ("5", "Data", "Source and flow of recordings", "Why these data; dates of collection"),
    ("6", "Participants", "Filters and exclusions", "Setting, eligibility, treatment"),
    ("7", "Data preparation", "Quality figures, copies, segmentation", "Recording protocol"),
    ("8", "Outcome", "Classes and their counts", "Reference standard, assessors, blinding"),
    ("9", "Predictors", "Audio features and covariates", "When and how each was measured"),
    ("10", "Sample size", "Recordings and subjects by class", "Why the size is enough"),
    ("11", "Missing data", "Counts, and how they are handled", "Why values are missing"),
    (
        "12",
        "Analysis",
        "Split, models, metrics, intervals",
        "Why these models; every other run tried",
    ),
    ("13", "Class imbalance", "Balanced training, then recalibration", ""),
    ("14", "Fairness", "Subgroups and their gaps", "Which groups matter, and why"),
    ("15", "Model output", "Probability and threshold", "What a decision should lead to"),
    ("16", "Training and evaluation", "Both are parts of one cohort", "Any external validation"),
    ("17", "Ethical approval", "", "The committee and consent"),
    ("18", "Open science", "Params and versions", "Funding, conflicts, protocol, data and code"),
    ("19", "Patient and public involvement", "", "Who was involved, or that nobody was"),
    ("20\u201321", "Participants in the results", "Flow and cohort tables", "Follow-up, if any"),
    ("22", "Model specification", "The exported models", "Where others can get them"),
    ("23", "Performance", "Discrimination, calibration, subgroups", "Clinical utility"),
    ("24", "Model updating", "", "Any recalibration at a new site"),
    ("25\u201327", "Discussion", "The confounding audit", "Interpretation, limits, use in care"),
]
