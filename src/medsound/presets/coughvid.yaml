# Every COUGHVID recording with a cough and a self-reported status.
data.source: coughvid
segment.require_cough: false
train.epochs: 60
