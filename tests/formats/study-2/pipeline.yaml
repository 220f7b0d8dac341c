# Stages depend on fingerprints that `scan` writes, and not on src/ or on your data themselves.
# That lets this one file serve the checkout and an installed study, with the data anywhere.
# Stages of your own can be added, under any other name.
vars:
  - study_format: 2

stages:
  scan:
    cmd: sh stages/run scan
    always_changed: true
    outs: [artifacts/scan]

  source:
    cmd: sh stages/run source
    deps: [artifacts/scan/code/source]
    params: [data.source, data.path, source]
    outs: [artifacts/source]

  filter:
    cmd: sh stages/run filter
    deps: [artifacts/scan/code/filter, artifacts/scan/data/table, artifacts/source]
    params: [data.source, data.path, data.encoding, data.columns, data.classes, data.positive, data.types, data.missing, data.audio, data.pattern, data.tables, data.header, data.wide, data.join, data.labels, source, filter]
    outs: [artifacts/filter]
    metrics:
      - metrics/filter.json: {cache: false}

  segment:
    cmd: sh stages/run segment
    deps: [artifacts/scan/code/segment, artifacts/scan/data/audio, artifacts/source, artifacts/filter]
    params: [data.source, data.path, source, segment]
    outs: [artifacts/segment]
    metrics:
      - metrics/segment.json: {cache: false}

  pad:
    cmd: sh stages/run pad
    deps: [artifacts/scan/code/pad, artifacts/filter, artifacts/segment]
    params: [pad]
    outs: [artifacts/pad]

  features:
    cmd: sh stages/run features
    deps: [artifacts/scan/code/features, artifacts/segment/audio.json, artifacts/pad]
    params: [train.enabled, features]
    outs: [artifacts/features]

  split:
    cmd: sh stages/run split
    deps: [artifacts/scan/code/split, artifacts/filter, artifacts/segment]
    params: [seed, segment.method, split]
    outs: [artifacts/split]
    metrics:
      - metrics/split.json: {cache: false}

  covariates:
    cmd: sh stages/run covariates
    deps: [artifacts/scan/code/covariates, artifacts/split]
    params: [seed, data.covariates]
    outs: [artifacts/baselines/covariates]

  channel:
    cmd: sh stages/run channel
    deps: [artifacts/scan/code/channel, artifacts/split]
    params: [seed, segment.method]
    outs: [artifacts/baselines/channel]

  pretrain:
    cmd: sh stages/run pretrain
    deps: [artifacts/scan/code/pretrain, artifacts/features, artifacts/split]
    params: [seed, train, compute]
    outs:
      - artifacts/pretrain
      - metrics/plots/losses.csv: {cache: false}
    metrics:
      - metrics/pretrain.json: {cache: false}

  classify:
    cmd: sh stages/run classify
    deps: [artifacts/scan/code/classify, artifacts/pretrain, artifacts/split]
    params: [seed, classify]
    outs: [artifacts/classify]

  baseline:
    foreach: ${baselines.models}
    do:
      cmd: sh stages/run baseline ${item}
      deps:
        - artifacts/scan/code/baseline-${item}  # covers this model's own params too
        - artifacts/segment/audio.json
        - artifacts/pad
        - artifacts/split
      params: [seed, compute]
      outs:
        - artifacts/baselines/${item}

  evaluate:
    cmd: sh stages/run evaluate
    deps: [artifacts/scan/code/evaluate, artifacts/classify, artifacts/baselines, artifacts/split]
    params: [seed, data.covariates, train.enabled, baselines.models, evaluate]
    outs:
      - artifacts/evaluate
      - metrics/plots/roc.csv: {cache: false}
      # These are not DVC metrics: their many rows would drown `dvc metrics diff`.
      - metrics/classes.json: {cache: false}
      - metrics/sites.json: {cache: false}
      - metrics/comparisons.json: {cache: false}
      - metrics/subgroups.json: {cache: false}
    metrics:
      - metrics/classification.json: {cache: false}
      - metrics/audit.json: {cache: false}

  analyze:
    cmd: sh stages/run analyze
    deps: [artifacts/scan/code/analyze, artifacts/pretrain, artifacts/split]
    params: [seed, evaluate.resamples]
    outs: [artifacts/analyze]
    metrics:
      - metrics/disentanglement.json: {cache: false}

  export:
    cmd: sh stages/run export
    deps:
      - artifacts/scan/code/export
      - artifacts/pad
      - artifacts/features
      - artifacts/split
      - artifacts/pretrain
      - artifacts/classify
      - artifacts/baselines
      - artifacts/evaluate
      - metrics/classification.json
    params: [data.source, segment, split.separate_by, train.enabled, baselines.models]
    outs: [artifacts/export]

  measures:
    cmd: sh stages/run measures
    deps: [artifacts/scan/code/measures, artifacts/segment/audio.json, artifacts/segment/segments.csv, artifacts/segment/quality.csv, artifacts/pad]
    outs: [artifacts/measures]

  cues:
    cmd: sh stages/run cues
    deps:
      - artifacts/scan/code/cues
      - artifacts/segment/audio.json
      - artifacts/pad
      - artifacts/features
      - artifacts/split
      - artifacts/pretrain
      - artifacts/classify
      - artifacts/baselines
      - artifacts/evaluate/predictions.csv
      - artifacts/measures
    params: [seed, train.enabled, baselines.models, evaluate.primary]
    outs: [artifacts/cues]

  manuscript:
    cmd: sh stages/run manuscript
    deps:
      - artifacts/scan/code/manuscript
      - artifacts/filter
      - artifacts/pad
      - artifacts/split
      - artifacts/pretrain
      - artifacts/classify
      - artifacts/baselines
      - artifacts/evaluate
      - artifacts/analyze
      - artifacts/measures
      - artifacts/cues
      - metrics/filter.json
      - metrics/split.json
      - metrics/classification.json
      - metrics/classes.json
      - metrics/sites.json
      - metrics/comparisons.json
    params: [seed, data, filter, segment, pad, features, split, train, baselines, evaluate]
    outs: [artifacts/manuscript]

  listen:
    cmd: sh stages/run listen
    deps:
      - artifacts/scan/code/listen
      - artifacts/scan/data/audio
      - artifacts/filter
      - artifacts/segment/segments.csv
      - artifacts/split
      - artifacts/evaluate/predictions.csv
    params: [data.source, data.path, source, segment.sample_rate, segment.channel, evaluate.primary]
    outs: [artifacts/listen]

  report:
    cmd: sh stages/run report
    deps:
      - artifacts/scan/code/report
      - artifacts/filter
      - artifacts/segment/segments.csv
      - artifacts/pad
      - artifacts/split
      - artifacts/pretrain
      - artifacts/classify
      - artifacts/evaluate
      - artifacts/baselines
      - artifacts/analyze
      - artifacts/cues
      - artifacts/manuscript
      - artifacts/listen
      - metrics/filter.json
      - metrics/segment.json
      - metrics/split.json
      - metrics/classification.json
      - metrics/classes.json
      - metrics/sites.json
      - metrics/comparisons.json
      - metrics/subgroups.json
      - metrics/disentanglement.json
    params: [seed, data, source, filter, segment, pad, features, split, train, classify, baselines, evaluate, compute]
    outs:
      - artifacts/report
      - artifacts/figures/losses.png
      - artifacts/figures/reconstructions.png
      - artifacts/figures/tsne.png
      - metrics/findings.json: {cache: false}

plots:
  - loss terms:
      x: epoch
      y: {metrics/plots/losses.csv: [vae, disen, attri, cls]}
  - ROC of the primary model:
      x: false_positive_rate
      y: {metrics/plots/roc.csv: true_positive_rate}
  - artifacts/figures/losses.png
  - artifacts/figures/reconstructions.png
  - artifacts/figures/tsne.png
  - artifacts/report/curves.png
