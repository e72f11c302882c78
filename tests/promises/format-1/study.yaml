format: 1
scenarios: [scenario.yaml]
methods: [kernel_pibt, {id: kernel_whca, label: short, set: {horizon: 5}}]
seeds: 1
