format: 1
description: A made-up hospital in which staff move the equipment, and requests to fetch it are always waiting.
steps: 800
palace:
  generate: {wings: 4, rows: 4, columns: 4, closets: 1, tunnels: 2, devices: 0, vaults: 0}
agents: {count: 16}
jobs: {kind: fetch}
items:
  count: 3
  places:   # dealt over the floor's closets
    - {name: intensive care, text: critically ill patients on life support and intravenous medication}
    - {name: operating theatre, text: surgeons operate under anaesthesia}
    - {name: maternity, text: labour and delivery rooms for mothers and their babies}
    - {name: radiology, text: "imaging, scans and radiographs"}
    - {name: cardiology, text: patients with heart disease}
    - {name: physiotherapy, text: rehabilitation of walking and mobility after an injury}
    - {name: laboratory, text: blood and tissue samples are analysed}
    - {name: pharmacy, text: drugs are stored and dispensed}
    - {name: kitchen, text: food is cooked for the wards}
    - {name: laundry, text: sheets and towels are washed and folded}
    - {name: workshop, text: technicians maintain and repair the building}
    - {name: office, text: "administration, computers and paperwork"}
    - {name: housekeeping, text: the cleaners and their supplies}
    - {name: eye clinic, text: ophthalmology and tests of sight}
    - {name: dental clinic, text: teeth are examined and treated}
    - {name: playroom, text: a place for children and their games}
  kinds:
    - {name: infusion pump, text: gives fluids and medicine through a drip, usually: intensive care}
    - {name: ventilator, text: breathes for a patient who cannot, usually: intensive care}
    - {name: scalpel tray, text: sterile blades and forceps for surgery, usually: operating theatre}
    - {name: incubator, text: keeps a premature newborn warm, usually: maternity}
    - {name: lead apron, text: shields the body from X-rays, usually: radiology}
    - {name: defibrillator, text: shocks a patient out of cardiac arrest, usually: cardiology}
    - {name: ECG recorder, text: traces the rhythm of the pulse, usually: cardiology}
    - {name: wheelchair, text: a seat for someone who cannot stand, usually: physiotherapy}
    - {name: crutches, text: take the weight off a broken leg, usually: physiotherapy}
    - {name: centrifuge, text: spins test tubes to separate plasma, usually: laboratory}
    - {name: microscope, text: magnifies cells on a slide, usually: laboratory}
    - {name: pill counter, text: counts tablets for prescriptions, usually: pharmacy}
    - {name: meal trolley, text: keeps dinners hot, usually: kitchen}
    - {name: linen cart, text: holds clean bedding and gowns, usually: laundry}
    - {name: power drill, text: a tool for screws and holes, usually: workshop}
    - {name: label printer, text: prints addresses for letters and files, usually: office}
    - {name: floor scrubber, text: mops and polishes corridors, usually: housekeeping}
    - {name: slit lamp, text: shows the cornea and the retina, usually: eye clinic}
    - {name: curing light, text: hardens the filling in a cavity, usually: dental clinic}
    - {name: toy chest, text: dolls and building blocks, usually: playroom}
