format: 1
steps: 4
palace: {grid: ["....", ".@@.", "...."]}
agents: {count: 2, start: ["0,0", "3,0"], goals: ["3,0", "0,0"]}
method: {kernel: kernel_centralized_edf}
