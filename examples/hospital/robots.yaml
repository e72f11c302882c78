# Invented delivery robots, as an Open-RMF fleet config.
rmf_fleet:
  name: carts
  limits:
    linear: [0.8, 0.5]
    angular: [0.8, 1.5]
  profile: {footprint: 0.5, vicinity: 1.0}
  battery_system: {voltage: 24, capacity: 50, charging_current: 25}
  mechanical_system: {mass: 80, friction_coefficient: 0.2}
  ambient_system: {power: 30}
  recharge_threshold: 0.15
  recharge_soc: 1.0
  robots:
    cart_1: {charger: bay_1}
    cart_2: {charger: bay_2}
    cart_3: {charger: bay_3}
