# Your own sustained vowels.
data.source: table
data.columns.label: label
data.classes: []
data.positive: pathological
data.covariates: [age, sex]
segment.method: whole
segment.sample_rate: 50000
segment.margin_s: 0
segment.require_cough: false
pad.samples: 62500
pad.fill: mirror
features.logmel.window: 2048
features.logmel.hop: 980
features.logmel.max_hz: 12000
train.epochs: 60
train.attributes:
  sex: {column: sex, kind: categorical, width: 4}
  age: {column: age, kind: continuous, width: 4}
baselines.models: [dacnn, svm, encoder, ensemble]
baselines.ibd_sr.attribute: sex
evaluate.primary: ensemble
