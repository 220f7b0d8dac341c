# docs/params.md in the medsound checkout explains every param.
seed: 0

data:
  source: demo  # demo, coughvid or table
  path: null  # your table or folder, or COUGHVID's folder (null downloads it)
  encoding: null  # such as cp1251; null works it out
  columns:
    path: path
    label: status
    subject: null  # null finds subject, speaker and the like; none if nobody has two recordings
    fold: null  # null finds a column called fold
    start: null  # null finds start and end, in seconds, where a row is a stretch of its file
    end: null
    site: null  # null finds site, centre, center, hospital, clinic, device or source
    sound: null  # the kind of recording; null finds sound, task, vowel or position
    score: null  # held-out scores of a model trained elsewhere, to audit as `given`
  classes: [healthy, COVID-19]  # the labels to keep; [] keeps all
  positive: COVID-19
  covariates: [age, gender, respiratory_condition, fever_muscle_pain]
  types: null  # such as {ward: category, score: number}, where init misread a column
  missing: null  # your own codes for a missing value, such as [99, refused]
  # For data in another shape; docs/data.md has a recipe for each.
  audio: null  # a folder in which the table's files are looked for, at any depth
  pattern: null  # columns in the files' paths, such as "{label}/{subject}_{sound}.wav"
  tables: null  # the tables to stack from a folder, such as "{site}/labels.csv"
  header: null  # the columns of a table without a header, such as [path, label]
  wide: null  # the columns that each hold a recording, such as [cough, breath]
  join: null  # tables with a row for each subject, such as [people.xlsx]
  labels: null  # new names for labels, such as {1: abnormal, -1: normal}

source:
  demo_recordings: 150
  demo_shortcut: false  # true makes the classes differ only in a mains hum
  archive_url: https://zenodo.org/records/7024894/files/public_dataset_v3.zip
  archive_md5: 7c6cdf184748a2600538c331ba0ba718

filter:  # COUGHVID only
  min_cough_detected: 0.8
  expert_quality: null  # good keeps only what an expert rated so

segment:
  method: silence  # silence or hysteresis for coughs; windows or whole for longer sounds
  sample_rate: 22050
  margin_s: 0.1
  range_db: 40
  dip_db: 20
  require_cough: true
  channel: null  # 1 is the first (left); mix averages them; null needs them to be alike
  window_s: 1.25  # for windows; pad.samples should be as long
  expect: null  # vowel or heart excludes recordings of any other kind

pad:
  samples: 32360
  fill: zeros  # zeros or mirror
  min_hz: 0  # no model hears what lies under this
  max_hz: null  # or over this; null is the narrowest site's bandwidth, if sites differ in it

features:
  kind: logmel  # what AGEDR reads: logmel, profile or beats
  logmel:
    fft: 2048
    window: 512
    hop: 512
    bands: 128
    max_hz: null
    floor_db: 80
  encoder:
    name: openai/whisper-tiny  # a folder, or a hub id with or without @revision
    layers: null
  wav2vec2:
    name: facebook/wav2vec2-base-960h
    layers: 3

split:
  by: subject  # segment is the paper's protocol, and leaks
  folds: 5
  holdout: null  # such as 0.3, for one test part in place of folds
  separate_by: null  # such as sex, for one model for each value
  tuning_share: 0.2
  repeats: null  # of the cross-validation, for all but networks; null is more for fewer people
  balance_sites: true  # models learn from classes that weigh the same within each site

train:
  enabled: true
  epochs: 30  # null gives a corpus of any size enough steps
  batch_size: 64
  disentangle: true  # false is the published loss
  beta_width: 16
  w1: 2.0  # classification
  w2: 0.3  # VAE
  w3: 0.0025  # attribute alignment
  w4: 0.01  # disentanglement
  w5: 3.0  # attribute contrast, with disentangle
  w6: 3.0  # dependence of z-beta on the attributes, with disentangle
  v1: 1.0
  v2: 1.25
  v3: 5.0
  lr_vae: 0.001
  lr_ame: 0.003
  lr_classifier: 0.002
  attributes:
    cough_type: {column: cough_type, kind: categorical, width: 6}
    severity: {column: severity, kind: categorical, width: 8}

classify:
  nn_steps: 300
  nn_lr: 0.003
  svm_c: 1.0

baselines:
  # dacnn, svm, gmm, adaboost, random_forest, aann, profile, beats, encoder, wav2vec2,
  # mobilenet_v2, ast, disenib, ibd_sr, ensemble
  models: []
  # Your own: add a name to `models`, and a section such as
  # lasso: {model: "sklearn.linear_model:LogisticRegression", features: acoustic}
  ensemble: null  # its members; null is agedr_nn and every baseline
  noise: {snr_db: 30, copies: 2}
  classical: {imbalance: weights, pca_variance: 0.99, damping: 0}
  encoder: {imbalance: weights, pca_variance: 0.99, damping: 0}
  dacnn: {imbalance: noise, epochs: 20, patience: 6, batch_size: 50, lr: 0.0005, weight_decay: 0.0001, rotate: true}
  mobilenet_v2: {imbalance: weights, epochs: 15, patience: 5, batch_size: 32, lr: 0.001, weight_decay: 0.0001, pretrained: null}
  ast: {imbalance: weights, epochs: 20, patience: 6, batch_size: 32, lr: 0.0003, weight_decay: 0.0001, pretrained: null}
  disenib: {imbalance: weights, epochs: 20, patience: 6, batch_size: 64, lr: 0.0005, weight_decay: 0}
  ibd_sr: {imbalance: weights, epochs: 20, patience: 6, batch_size: 64, lr: 0.0005, weight_decay: 0, attribute: cough_type}

evaluate:
  primary: agedr_nn
  resamples: 1000
  match: null  # null is sex and age, or else the categorical covariates
  tolerance: {age: 3}
  sensitivity: null  # such as 0.9, to set the threshold for it; null cuts at the prevalence
  prevalence: null  # where the model will be used, for predictive values; null is the study's
  width: 0.1  # the report says how many people would narrow the AUC's interval to this
  threshold: null  # of the probabilities in data.columns.score, to judge them as they are

compute:
  device: auto  # auto, cpu or cuda
  precision: auto  # auto, float32 or bfloat16
  tuned_gpu: false  # CUDA graphs and more; not yet run on a GPU

jobs: null  # worker processes; null is one a core
cluster: null  # a Dask scheduler's address
