# Your own coughs.
data.source: table
data.columns.label: label
data.classes: []
data.positive: null
data.covariates: [age, sex, site]
train.epochs: null
train.lr_vae: 0.001
train.lr_ame: 0.003
train.lr_classifier: 0.002
baselines.classical.damping: 30
baselines.encoder.damping: 30
