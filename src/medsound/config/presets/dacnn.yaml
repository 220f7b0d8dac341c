# DACNN and an SVM on the middle 1.25 s of your own sustained vowels, as in its paper.
data.source: table
data.columns.label: label
data.classes: []
data.positive: null
data.covariates: [age, sex]
segment.method: whole
segment.sample_rate: 50000
segment.margin_s: 0
segment.require_cough: false
segment.expect: vowel
pad.samples: 62500
pad.fill: mirror
train.enabled: false
baselines.models: [dacnn, svm]
evaluate.primary: dacnn
