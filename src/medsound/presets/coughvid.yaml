# Every COUGHVID recording with a cough and a self-reported status.
data.source: coughvid
train.epochs: 60
