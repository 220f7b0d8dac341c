# Your own sustained vowels.
data.source: table
data.columns.label: label
data.classes: []
data.positive: null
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
features.kind: profile
train.epochs: 40
train.beta_width: 8
train.w4: 0.001
train.w6: 1.0
train.lr_vae: 0.001
train.lr_ame: 0.003
train.lr_classifier: 0.002
train.attributes:
  sex: {column: sex, kind: categorical, width: 4}
  age: {column: age, kind: continuous, width: 4}
baselines.models: [dacnn, svm, profile, encoder, wav2vec2, ensemble]
baselines.ibd_sr.attribute: sex
evaluate.primary: ensemble
