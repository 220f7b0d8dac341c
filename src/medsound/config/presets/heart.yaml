# Your own heart sounds, from a stethoscope.
data.source: table
data.columns.label: label
data.classes: []
data.positive: null
data.covariates: [age, sex]
segment.method: windows
segment.sample_rate: 2000
segment.margin_s: 0
segment.require_cough: false
segment.expect: heart
segment.window_s: 5
pad.samples: 10000
pad.fill: mirror
features.kind: beats
features.logmel.fft: 256
features.logmel.window: 128
features.logmel.hop: 40
features.logmel.bands: 64
train.epochs: null
train.beta_width: 8
train.w4: 0.001
train.w6: 1.0
train.attributes:
  site: {column: site, kind: categorical, width: 6}
baselines.models: [beats]
baselines.ibd_sr.attribute: site
evaluate.primary: beats
