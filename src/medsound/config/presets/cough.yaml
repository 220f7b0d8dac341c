# Your own coughs.
data.source: table
data.columns.label: label
data.classes: []
data.positive: null
data.covariates: [age, sex, site]
train.epochs: null
baselines.classical.damping: 30
baselines.encoder.damping: 30
