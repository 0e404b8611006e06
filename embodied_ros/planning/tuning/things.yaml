# Model-written vocabulary for synthetic rooms. It has none of the objects of config/kitchen.yaml.
# A thing has `tags`, other names (`aka`), and purposes that complete "something ..." (`uses`).
things:
  food:
    banana: {tags: food snack fruit healthy sweet yellow}
    pear: {tags: food snack fruit healthy sweet}
    peach: {tags: food snack fruit healthy sweet}
    orange: {tags: food snack fruit healthy sweet citrus, uses: [rich in vitamin C]}
    grapes: {tags: food snack fruit healthy sweet}
    mango: {tags: food snack fruit healthy sweet, uses: [tropical]}
    carrot sticks: {tags: food snack vegetable healthy crunchy}
    celery: {tags: food snack vegetable healthy crunchy}
    salad bowl: {tags: food meal vegetable healthy}
    pretzels: {tags: food snack salty crunchy}
    salted peanuts: {tags: food snack salty crunchy protein, aka: [nuts]}
    popcorn bag: {tags: food snack salty crunchy, uses: [to munch during the film]}
    cheese crackers: {tags: food snack salty crunchy, uses: [cheesy]}
    seaweed crackers: {tags: food snack salty crunchy}
    whole wheat crackers: {tags: food snack salty crunchy healthy, uses: [made with whole grain]}
    chili crackers: {tags: food snack salty crunchy spicy}
    doritos: {tags: food snack salty crunchy, aka: [nachos]}
    pringles tube: {tags: food snack salty crunchy, aka: [crisps]}
    wasabi peas: {tags: food snack salty crunchy spicy}
    habanero jerky: {tags: food snack salty spicy protein meat}
    chocolate cookies: {tags: food snack sweet dessert, aka: [biscuits]}
    snickers: {tags: food snack sweet dessert, aka: [candy bar, chocolate bar]}
    gummy bears: {tags: food snack sweet dessert, aka: [candy]}
    blueberry muffin: {tags: food snack sweet dessert breakfast}
    donut: {tags: food snack sweet dessert, aka: [doughnut]}
    granola: {tags: food snack healthy breakfast sweet, uses: [with oats]}
    trail mix: {tags: food snack healthy protein}
    greek yogurt: {tags: food snack healthy protein dairy breakfast, aka: [yoghurt]}
    boiled egg: {tags: food snack healthy protein breakfast}
    ham sandwich: {tags: food meal meat protein}
    instant noodles: {tags: food meal salty, aka: [ramen]}
    mustard: {tags: condiment yellow, uses: [to put on my hot dog]}
    salt shaker: {tags: condiment, uses: [to season this bland soup]}
  drinks:
    orange juice: {tags: drink juice sweet fruity citrus, aka: [OJ]}
    cranberry juice: {tags: drink juice sweet fruity}
    mango smoothie: {tags: drink sweet fruity healthy}
    lemonade: {tags: drink sweet fruity citrus}
    mineral water: {tags: drink water healthy}
    evian bottle: {tags: drink water healthy, aka: [water]}
    milk carton: {tags: drink dairy protein, uses: [to pour on my cereal]}
    protein shake: {tags: drink protein healthy}
    gatorade: {tags: drink sweet, aka: [sports drink], uses: [with electrolytes]}
    iced coffee: {tags: drink caffeine coffee}
    espresso: {tags: drink caffeine coffee hot, aka: [coffee]}
    matcha latte: {tags: drink caffeine hot dairy}
    hot cocoa: {tags: drink hot sweet, aka: [hot chocolate]}
    monster can: {tags: drink caffeine fizzy sweet can, aka: [energy drink]}
    dr pepper can: {tags: drink soda fizzy sweet caffeine can, aka: [Dr. Pepper]}
    mountain dew: {tags: drink soda fizzy sweet caffeine citrus}
    sprite can: {tags: drink soda fizzy sweet citrus can}
    fanta can: {tags: drink soda fizzy sweet fruity citrus can, aka: [orange pop]}
    cherry soda: {tags: drink soda fizzy sweet fruity}
    grape soda: {tags: drink soda fizzy sweet fruity}
    ginger ale: {tags: drink soda fizzy sweet}
    root beer: {tags: drink soda fizzy sweet}
    red wine: {tags: drink alcohol}
    heineken can: {tags: drink alcohol fizzy can, aka: [beer]}
  kitchenware:
    coffee mug: {tags: dish vessel, aka: [cup]}
    drinking glass: {tags: dish vessel}
    dinner plate: {tags: dish, uses: [to put my toast on]}
    soup spoon: {tags: cutlery, uses: [to stir with, to eat my broth with]}
    fork: {tags: cutlery, uses: [to eat spaghetti with]}
    bread knife: {tags: cutlery cut}
    corkscrew: {uses: [to open the wine]}
    oven mitt: {uses: [for holding a hot pan]}
    dish cloth: {tags: wipe cleaning}
    paper towels: {tags: wipe cleaning, aka: [kitchen roll]}
    napkins: {tags: wipe}
    dish soap: {tags: cleaning, aka: [washing-up liquid], uses: [to get the grease off these pans]}
    scrub brush: {tags: cleaning, uses: [to scour the pot with]}
    lighter: {uses: [to light the candles]}
    ice pack: {uses: [for my swollen ankle]}
  office:
    ballpoint pen: {tags: write stationery}
    red marker: {tags: write stationery, uses: [for the whiteboard]}
    pencil: {tags: write stationery}
    eraser: {tags: stationery, uses: [to rub out a mistake]}
    notepad: {tags: paper stationery, aka: [notebook]}
    sticky notes: {tags: paper stationery, aka: [post-its]}
    stapler: {tags: stationery, uses: [to fasten these pages together]}
    scissors: {tags: cut stationery}
    ruler: {tags: measure stationery, uses: [to draw a straight line]}
    glue stick: {tags: stick stationery}
    calculator: {tags: electronic, uses: [to add up these figures]}
    laptop: {tags: electronic, aka: [computer], uses: [to check my email on]}
    phone charger: {tags: electronic charge}
    power bank: {tags: electronic charge}
    usb stick: {tags: electronic, aka: [flash drive, thumb drive], uses: [to copy my files onto]}
    headphones: {tags: electronic quiet, aka: [headset], uses: [to listen to music with]}
    envelope: {tags: stationery, uses: [to post this letter in]}
    id badge: {aka: [pass]}
    blue folder: {tags: stationery}
    green folder: {tags: stationery}
    old receipt: {tags: rubbish}
  workshop:
    claw hammer: {tags: tool, uses: [to drive in a nail]}
    screwdriver: {tags: tool, uses: [to tighten this screw]}
    wrench: {tags: tool, aka: [spanner], uses: [to loosen a bolt]}
    pliers: {tags: tool, uses: [to bend this wire]}
    hand saw: {tags: tool, uses: [to shorten a plank]}
    cordless drill: {tags: tool electronic, uses: [to make a hole in the wall]}
    box cutter: {tags: tool cut}
    tape measure: {tags: tool measure}
    duct tape: {tags: stick}
    sandpaper: {uses: [to smooth this wood]}
    paint brush: {tags: tool, uses: [to apply the varnish with]}
    safety goggles: {tags: protective, uses: [to protect my eyes]}
    work gloves: {tags: protective clothing, uses: [to protect my hands]}
    hard hat: {tags: protective, aka: [helmet]}
    earplugs: {tags: protective quiet}
    flashlight: {tags: light electronic, aka: [torch]}
    shop rag: {tags: wipe cleaning}
    oil can: {uses: [for this squeaky hinge]}
    AA battery: {uses: [to power the clock]}
    M6 bolt: {}
    M8 bolt: {}
    rope: {uses: [to tie this down]}
    dustpan: {tags: cleaning, uses: [to sweep up the shavings]}
    broken bulb: {tags: rubbish}
  home:
    tv remote: {tags: electronic, aka: [remote control, clicker], uses: [to change the channel]}
    wool blanket: {tags: warm soft}
    pillow: {tags: soft, aka: [cushion], uses: [to rest my head on]}
    sweater: {tags: warm clothing soft, aka: [jumper]}
    scarf: {tags: warm clothing soft}
    slippers: {tags: clothing, uses: [for my feet]}
    dirty socks: {tags: clothing}
    umbrella: {tags: rain}
    raincoat: {tags: rain clothing}
    sunglasses: {tags: sun, aka: [shades]}
    car keys: {uses: [to start the car]}
    wallet: {uses: [to pay the courier with]}
    smartphone: {tags: electronic, aka: [phone, mobile], uses: [to call my sister with]}
    paperback: {tags: read, aka: [book, novel]}
    magazine: {tags: read}
    newspaper: {tags: read}
    teddy bear: {tags: toy soft}
    tennis ball: {tags: toy sport yellow, uses: [to throw for the dog]}
    playing cards: {tags: toy, aka: [deck of cards]}
    dumbbell: {tags: sport, aka: [weight]}
    yoga mat: {tags: sport}
    candle: {tags: light}
    hand fan: {uses: [to cool me down]}
    watering can: {uses: [for the thirsty plants]}
    dog leash: {uses: [to walk the dog with]}
    candy wrapper: {tags: rubbish}
    empty jar: {tags: vessel}
  care:
    bath towel: {tags: wipe soft, uses: [to dry my hair]}
    toothbrush: {tags: toiletry, uses: [to clean my teeth]}
    comb: {tags: toiletry, uses: [to tidy my hair]}
    shampoo: {tags: toiletry, uses: [to wash my hair]}
    hand sanitizer: {tags: toiletry, uses: [to disinfect my hands]}
    sunscreen: {tags: toiletry sun, aka: [sunblock]}
    hand cream: {tags: toiletry, aka: [lotion, moisturizer], uses: [for dry skin]}
    razor: {tags: toiletry, uses: [to shave with]}
    tissue box: {tags: wipe, aka: [kleenex], uses: [to blow my nose]}
    wet wipes: {tags: wipe cleaning}
    aspirin: {tags: medicine pain}
    ibuprofen: {tags: medicine pain, aka: [advil]}
    cough syrup: {tags: medicine, uses: [for my sore throat]}
    bandage: {tags: wound}
    gauze roll: {tags: wound}
    thermometer: {uses: [to take my temperature]}
    walking cane: {aka: [walking stick], uses: [to lean on]}
    face mask: {tags: protective}
    tweezers: {uses: [to pull out a splinter]}
    used swab: {tags: rubbish}

# Tags that a thing must have (or, with a minus, lack): what to call such a thing, and remarks that ask for one.
needs:
  food: {kinds: [something to eat, some food, a bite to eat, anything edible], hints: ["I'm starving.", "My stomach is growling.", "I skipped lunch today."]}
  snack: {kinds: [a snack, something to nibble on, some snack or other], hints: ["I'm a bit peckish.", "I've got the munchies."], plural: snacks}
  fruit: {kinds: [a piece of fruit, some fruit, something that grew on a tree or vine], hints: ["The doctor says I should eat more fruit."], plural: fruits}
  vegetable: {kinds: [a vegetable, some veggies], plural: vegetables}
  food healthy: {kinds: [a healthy snack, something nutritious to eat, a wholesome bite], hints: ["I'm hungry but I'm on a diet."]}
  food -healthy: {kinds: [some junk food, an unhealthy treat]}
  salty: {kinds: [something salty, a savoury snack], hints: ["I'm craving salt."]}
  crunchy: {kinds: [something crunchy, a crispy snack]}
  spicy: {kinds: [something spicy, a snack with some heat, food with a kick], hints: ["I love food that burns my tongue."]}
  snack -spicy: {kinds: [a mild snack], hints: ["I'm hungry, but I can't handle spice."]}
  snack -sweet: {kinds: [a snack without sugar, "something to eat, but nothing sweet"], hints: ["I'd like a nibble, though I hate sweets."]}
  snack -salty: {kinds: [a low-sodium snack, something to eat that has no salt]}
  food -fruit: {kinds: [something to eat other than fruit, any food except fruit]}
  food sweet: {kinds: [something sweet to eat, a sugary snack]}
  dessert: {kinds: [a dessert, a sweet treat], hints: ["My sweet tooth is acting up."], plural: sweets}
  protein: {kinds: [something with protein, a high-protein option], hints: ["I'm trying to build muscle and need fuel."]}
  breakfast: {kinds: [something for breakfast]}
  meal: {kinds: [a proper meal, some lunch]}
  dairy: {kinds: [something with dairy in it]}
  drink: {kinds: [a drink, something to drink, a beverage, something to sip, a refreshment], hints: ["I'm parched.", "My mouth is so dry.", "I'm really thirsty."], plural: drinks}
  water: {kinds: [some water, a drink with zero calories, the plainest drink there is], hints: ["I'm dehydrated from the heat."]}
  juice: {kinds: [a juice, some juice], plural: juices}
  soda: {kinds: [a soda, a soft drink, some pop], plural: sodas}
  can: {kinds: [a canned drink, a can of something], plural: cans}
  fizzy: {kinds: [something fizzy, a carbonated drink, something with bubbles]}
  drink -fizzy: {kinds: [a still drink, a drink with no bubbles, something to drink other than pop], hints: ["I'm thirsty, but fizz gives me hiccups."]}
  caffeine: {kinds: [a caffeinated drink, something to keep me awake, a pick-me-up], hints: ["I can barely keep my eyes open.", "I have to pull an all-nighter."]}
  drink -caffeine: {kinds: [a caffeine-free drink, a drink that won't keep me up], hints: ["I'm thirsty but have to avoid caffeine."]}
  soda -caffeine: {kinds: [a soft drink with no caffeine]}
  drink -sweet -alcohol: {kinds: [an unsweetened drink, a drink with no sugar]}
  drink sweet: {kinds: [a sweet drink, something sugary to drink]}
  drink fruity: {kinds: [a fruity drink, a drink that tastes of fruit]}
  drink citrus: {kinds: [a citrus drink, a tangy drink]}
  hot: {kinds: [a hot drink, something warm to sip]}
  alcohol: {kinds: [something alcoholic, some booze]}
  drink -alcohol: {kinds: [a non-alcoholic drink], hints: ["I'm thirsty, and I'm driving tonight."]}
  condiment: {kinds: [a condiment]}
  vessel: {kinds: [something to pour this into, something that holds liquid]}
  dish: {kinds: [a dish], plural: dishes}
  cutlery: {kinds: [some cutlery, a utensil], plural: utensils}
  cut: {kinds: [something sharp, something to cut this string, something to open this parcel]}
  wipe: {kinds: [something absorbent, something to mop up this puddle, something to wipe with, something to soak this up], hints: ["The vase tipped over and it's wet everywhere.", "There's sauce all over my desk, help!"]}
  cleaning: {kinds: [something to clean with, some cleaning supplies], hints: ["This surface is filthy and I want to scrub it."]}
  write: {kinds: [something to write with], hints: ["I have to sign this form."]}
  paper: {kinds: [something to write on, some paper]}
  stationery: {kinds: [some stationery], plural: office supplies}
  measure: {kinds: [something to measure with], hints: ["I need to know how wide this frame is."]}
  stick: {kinds: [something adhesive, something to stick this back together]}
  charge: {kinds: [something to charge my phone], hints: ["My phone is at two percent."]}
  electronic: {kinds: [a gadget, something electronic], plural: electronics}
  tool: {kinds: [a tool, any tool], plural: tools}
  protective: {kinds: [some protective gear, some safety equipment]}
  quiet: {kinds: [something to block out the noise], hints: ["It's far too loud in here."]}
  light: {kinds: [a light source, something to see in the dark], hints: ["The power went out and I can't see a thing."]}
  warm: {kinds: [something to keep me warm, something cosy], hints: ["I'm freezing.", "Brr, it's chilly in here."]}
  soft: {kinds: [something soft]}
  clothing: {kinds: [something to wear], plural: clothes}
  rain: {kinds: [something to keep me dry], hints: ["It's pouring and I have to go out."]}
  sun: {kinds: [some sun protection], hints: ["I'm off to the beach and it's blazing out."]}
  read: {kinds: [something to read, some reading material], hints: ["I feel like reading."]}
  toy: {kinds: [a toy, something to play with], hints: ["The kids are bored."], plural: toys}
  sport: {kinds: [something to exercise with, some sports gear]}
  toiletry: {kinds: [a toiletry], plural: toiletries}
  medicine: {kinds: [some medicine], plural: medicines}
  pain: {kinds: [a painkiller, something for my back pain], hints: ["My head is pounding."]}
  wound: {kinds: [something to dress a wound], hints: ["Ouch, my finger is bleeding."]}
  yellow: {kinds: [something yellow]}
  rubbish: {kinds: [the piece of litter]}

# Places, with other ways to name them.
places:
  desk: []
  front desk: [reception]
  sofa: [couch]
  coffee table: []
  dining table: [dinner table]
  side table: []
  nightstand: [bedside table]
  bed: []
  bookshelf: [bookcase]
  top shelf: [upper shelf]
  bottom shelf: [lower shelf]
  left cabinet: [cabinet on the left]
  right cabinet: [cabinet on the right]
  near bench: [nearest bench, closer bench]
  back bench: [bench at the back]
  workbench: []
  pantry: []
  fridge: [refrigerator]
  sink: []
  kitchen island: [island]
  worktop: [countertop]
  windowsill: [window]
  front door: [entrance]
  cart: [trolley]
  closet: [wardrobe]
  laundry basket: [hamper]
  garage: []
  balcony: []
  meeting room: [conference room]
  charging dock: [dock]
  nurse station: []
  storage rack: [storage]
  station 2: [second station]
  room 104: []
  lab bench: []
  Maria: []
bins: [bin, garbage bin, wastebasket, trash bin, dustbin, garbage can, waste bin, rubbish chute, dumpster, recycling bin]
