# Your own sustained vowels.
data.source: table
data.columns.label: label
data.classes: []
data.positive: null
data.covariates: [age, sex]
segment.method: windows
segment.window_s: 0.8
segment.sample_rate: 50000
segment.margin_s: 0
segment.require_cough: false
segment.expect: vowel
pad.samples: 40000
pad.fill: mirror
pad.min_hz: 70
features.logmel.window: 2048
features.logmel.hop: 630
features.logmel.max_hz: 12000
features.kind: profile
train.epochs: null
train.beta_width: 8
train.w4: 0.001
train.w6: 1.0
train.attributes:
  sex: {column: sex, kind: categorical, width: 4}
  age: {column: age, kind: continuous, width: 4}
baselines.models: [profile, encoder, wav2vec2, ensemble]
baselines.ensemble: [profile, encoder, wav2vec2]
baselines.classical.damping: 30
baselines.encoder.damping: 30
baselines.ibd_sr.attribute: sex
evaluate.primary: ensemble
