# The synthetic demo, where the ill cough like the well but were recorded beside a mains hum.
source.demo_shortcut: true
