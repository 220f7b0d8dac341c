# The synthetic demo: params.yaml as it stands.
