# An invented hospital on two levels, as an Open-RMF building. Each level has a one-way ring of corridors.
name: hospital
coordinate_system: cartesian_meters
levels:
  ground:
    elevation: 0
    vertices:
      - [0, 0, 0, ""]
      - [16, 0, 0, ""]
      - [24, 0, 0, ""]
      - [32, 0, 0, ""]
      - [40, 0, 0, ""]
      - [70, 0, 0, ""]
      - [70, 12, 0, ""]
      - [70, 24, 0, ""]
      - [58, 24, 0, ""]
      - [46, 24, 0, ""]
      - [34, 24, 0, ""]
      - [16, 24, 0, ""]
      - [0, 24, 0, ""]
      - [0, 12, 0, ""]
      - [16, -4, 0, bay_1, {is_charger: [4, true], is_parking_spot: [4, true]}]
      - [24, -4, 0, bay_2, {is_charger: [4, true], is_parking_spot: [4, true]}]
      - [32, -4, 0, bay_3, {is_charger: [4, true], is_parking_spot: [4, true]}]
      - [40, -4, 0, bay_4, {is_charger: [4, true], is_parking_spot: [4, true]}]
      - [-8, 12, 0, emergency, {pickup_dispenser: [1, emergency_hatch]}]
      - [16, 30, 0, theatres, {pickup_dispenser: [1, theatres_hatch]}]
      - [76, 12, 0, chemistry, {dropoff_ingestor: [1, chemistry_inbox]}]
      - [58, 30, 0, haematology, {dropoff_ingestor: [1, haematology_inbox]}]
      - [46, 30, 0, blood_bank, {dropoff_ingestor: [1, blood_bank_inbox]}]
      - [34, 28, 0, ""]
      - [15, 27, 0, ""]
      - [17, 27, 0, ""]
    lanes:
      - [0, 1, {bidirectional: [4, false]}]
      - [1, 2, {bidirectional: [4, false]}]
      - [2, 3, {bidirectional: [4, false]}]
      - [3, 4, {bidirectional: [4, false]}]
      - [4, 5, {bidirectional: [4, false]}]
      - [5, 6, {bidirectional: [4, false]}]
      - [6, 7, {bidirectional: [4, false]}]
      - [7, 8, {bidirectional: [4, false]}]
      - [8, 9, {bidirectional: [4, false]}]
      - [9, 10, {bidirectional: [4, false]}]
      - [10, 11, {bidirectional: [4, false]}]
      - [11, 12, {bidirectional: [4, false]}]
      - [12, 13, {bidirectional: [4, false]}]
      - [13, 0, {bidirectional: [4, false]}]
      - [1, 14, {bidirectional: [4, true]}]
      - [2, 15, {bidirectional: [4, true]}]
      - [3, 16, {bidirectional: [4, true]}]
      - [4, 17, {bidirectional: [4, true]}]
      - [13, 18, {bidirectional: [4, true]}]
      - [11, 19, {bidirectional: [4, true]}]
      - [6, 20, {bidirectional: [4, true]}]
      - [8, 21, {bidirectional: [4, true]}]
      - [9, 22, {bidirectional: [4, true]}]
      - [10, 23, {bidirectional: [4, true]}]
    doors:
      - [24, 25, {name: [1, theatre_door]}]
  wards:
    elevation: 8
    vertices:
      - [0, 12, 0, ""]
      - [70, 12, 0, ""]
      - [70, 24, 0, ""]
      - [34, 24, 0, ""]
      - [0, 24, 0, ""]
      - [-8, 12, 0, ward_west, {pickup_dispenser: [1, ward_west_hatch]}]
      - [76, 12, 0, ward_east, {pickup_dispenser: [1, ward_east_hatch]}]
      - [34, 28, 0, ""]
    lanes:
      - [0, 1, {bidirectional: [4, false]}]
      - [1, 2, {bidirectional: [4, false]}]
      - [2, 3, {bidirectional: [4, false]}]
      - [3, 4, {bidirectional: [4, false]}]
      - [4, 0, {bidirectional: [4, false]}]
      - [0, 5, {bidirectional: [4, true]}]
      - [1, 6, {bidirectional: [4, true]}]
      - [3, 7, {bidirectional: [4, true]}]
lifts:
  bed_lift:
    x: 34
    y: 28
    yaw: 0
    width: 2
    depth: 2.5
    lowest_floor: ground
    highest_floor: wards
    level_doors: {ground: [door], wards: [door]}
