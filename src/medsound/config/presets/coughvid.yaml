# Every COUGHVID recording with a cough and a self-reported status.
data.source: coughvid
data.columns.subject: none
train.epochs: 60
