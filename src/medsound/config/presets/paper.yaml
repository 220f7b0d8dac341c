# AGEDR as published, but split by recording.
data.source: coughvid
data.columns.subject: none
data.columns.label: status_SSL
filter.expert_quality: good
segment.method: hysteresis
segment.require_cough: false
train.disentangle: false
train.epochs: 370
train.lr_vae: 0.0001
train.lr_ame: 0.0003
train.lr_classifier: 0.0002
