spec: [never closed
