# Model-written vocabulary for synthetic rooms. It has none of the objects of config/kitchen.yaml.
# A thing has `tags`, other names (`aka`), purposes that complete "something ..." (`uses`), and a remark that
# calls for it (`when`).
things:
  food:
    banana: {tags: food snack fruit healthy sweet yellow, when: "I keep getting cramps and need potassium"}
    pear: {tags: food snack fruit healthy sweet}
    peach: {tags: food snack fruit healthy sweet}
    orange: {tags: food snack fruit healthy sweet citrus, uses: [rich in vitamin C], when: "I feel a cold coming on and want vitamins"}
    grapes: {tags: food snack fruit healthy sweet}
    mango: {tags: food snack fruit healthy sweet, uses: [tropical]}
    carrot sticks: {tags: food snack vegetable healthy crunchy, when: "The rabbit looks hungry"}
    celery: {tags: food snack vegetable healthy crunchy}
    salad bowl: {tags: food meal vegetable healthy}
    pretzels: {tags: food snack salty crunchy}
    salted peanuts: {tags: food snack salty crunchy protein, aka: [nuts]}
    popcorn bag: {tags: food snack salty crunchy, uses: [to munch during the film], when: "The movie is about to start"}
    cheese crackers: {tags: food snack salty crunchy, uses: [cheesy]}
    seaweed crackers: {tags: food snack salty crunchy}
    whole wheat crackers: {tags: food snack salty crunchy healthy, uses: [made with whole grain]}
    chili crackers: {tags: food snack salty crunchy spicy}
    doritos: {tags: food snack salty crunchy chips, aka: [nachos]}
    pringles tube: {tags: food snack salty crunchy chips potato, aka: [crisps]}
    wasabi peas: {tags: food snack salty crunchy spicy}
    habanero jerky: {tags: food snack salty spicy protein meat}
    chocolate cookies: {tags: food snack sweet dessert, aka: [biscuits], when: "I could kill for some cocoa-flavoured baking"}
    snickers: {tags: food snack sweet dessert, aka: [candy bar, chocolate bar]}
    gummy bears: {tags: food snack sweet dessert, aka: [candy], when: "My nephew wants chewy sweets"}
    blueberry muffin: {tags: food snack sweet dessert breakfast}
    donut: {tags: food snack sweet dessert, aka: [doughnut]}
    granola: {tags: food snack healthy breakfast sweet, uses: [with oats]}
    trail mix: {tags: food snack healthy protein}
    greek yogurt: {tags: food snack healthy protein dairy breakfast, aka: [yoghurt]}
    boiled egg: {tags: food snack healthy protein breakfast}
    ham sandwich: {tags: food meal meat protein, when: "No time for a lunch break, I'll eat at my desk"}
    instant noodles: {tags: food meal salty, aka: [ramen]}
    sriracha popcorn: {tags: food snack salty crunchy spicy}
    cayenne nuts: {tags: food snack salty crunchy spicy protein}
    plain popcorn: {tags: food snack salty crunchy}
    oat crackers: {tags: food snack salty crunchy healthy, uses: [with plenty of fibre]}
    corn puffs: {tags: food snack salty crunchy}
    bbq crisps: {tags: food snack salty crunchy chips potato, uses: [smoky]}
    cereal bar: {tags: food snack sweet breakfast bar, uses: [to eat on the go]}
    kiwi: {tags: food snack fruit healthy sweet}
    cherries: {tags: food snack fruit healthy sweet}
    caramel wafer: {tags: food snack sweet dessert crunchy}
    tortilla chips: {tags: food snack salty crunchy chips, uses: [to dip in the salsa, made of corn]}
    sea salt chips: {tags: food snack salty crunchy chips potato}
    hot pepper chips: {tags: food snack salty crunchy chips spicy}
    lentil chips: {tags: food snack salty crunchy chips healthy}
    protein bar: {tags: food snack sweet protein bar}
    muesli bar: {tags: food snack sweet healthy breakfast bar}
    apricot: {tags: food snack fruit healthy sweet}
    mustard: {tags: condiment yellow, uses: [to put on my hot dog], when: "This hot dog is a bit plain"}
    salt shaker: {tags: condiment, uses: [to season this bland soup], when: "This soup has no flavour"}
  drinks:
    orange juice: {tags: drink juice sweet fruity citrus, aka: [OJ]}
    cranberry juice: {tags: drink juice sweet fruity}
    mango smoothie: {tags: drink sweet fruity healthy}
    lemonade: {tags: drink sweet fruity citrus}
    mineral water: {tags: drink water healthy, when: "I have to swallow this tablet"}
    evian bottle: {tags: drink water healthy, aka: [water], when: "I've been running and need to rehydrate"}
    milk carton: {tags: drink dairy protein, uses: [to pour on my cereal], when: "My cereal is dry"}
    protein shake: {tags: drink protein healthy, when: "I just finished lifting weights"}
    gatorade: {tags: drink sweet, aka: [sports drink], uses: [with electrolytes], when: "I sweated buckets at the gym"}
    iced coffee: {tags: drink caffeine coffee}
    espresso: {tags: drink caffeine coffee hot, aka: [coffee], when: "I can't function before my morning brew"}
    matcha latte: {tags: drink caffeine hot dairy}
    hot cocoa: {tags: drink hot sweet, aka: [hot chocolate], when: "I'm just in from the snow and want to warm up"}
    monster can: {tags: drink caffeine fizzy sweet can, aka: [energy drink], when: "I need a serious jolt to get through this shift"}
    dr pepper can: {tags: drink soda fizzy sweet caffeine can, aka: [Dr. Pepper]}
    mountain dew: {tags: drink soda fizzy sweet caffeine citrus}
    sprite can: {tags: drink soda fizzy sweet citrus can}
    fanta can: {tags: drink soda fizzy sweet fruity citrus can, aka: [orange pop]}
    cherry soda: {tags: drink soda fizzy sweet fruity}
    grape soda: {tags: drink soda fizzy sweet fruity}
    ginger ale: {tags: drink soda fizzy sweet}
    root beer: {tags: drink soda fizzy sweet}
    earl grey: {tags: drink caffeine hot}
    rockstar can: {tags: drink caffeine fizzy sweet can, aka: [energy drink]}
    lemon fizz: {tags: drink soda fizzy sweet fruity citrus, uses: [lemon-flavoured]}
    peach nectar: {tags: drink juice sweet fruity}
    spring water: {tags: drink water healthy}
    coconut water: {tags: drink healthy}
    diet cola: {tags: drink soda fizzy caffeine cola}
    cherry cola: {tags: drink soda fizzy sweet caffeine cola}
    orange soda: {tags: drink soda fizzy sweet fruity citrus}
    cream soda: {tags: drink soda fizzy sweet}
    seltzer can: {tags: drink fizzy can, aka: [sparkling water]}
    yerba mate: {tags: drink caffeine}
    chai: {tags: drink caffeine hot}
    red wine: {tags: drink alcohol, when: "A nice merlot would suit this dinner"}
    heineken can: {tags: drink alcohol fizzy can, aka: [beer], when: "It's Friday, time for a cold one"}
  kitchenware:
    coffee mug: {tags: dish vessel, aka: [cup], when: "The kettle has boiled and I've nothing to pour it into"}
    drinking glass: {tags: dish vessel}
    dinner plate: {tags: dish, uses: [to put my toast on]}
    soup spoon: {tags: cutlery, uses: [to stir with, to eat my broth with], when: "I can't eat soup with my fingers"}
    fork: {tags: cutlery, uses: [to eat spaghetti with]}
    bread knife: {tags: cutlery cut, when: "This loaf isn't sliced"}
    corkscrew: {uses: [to open the wine], when: "The cork won't come out"}
    oven mitt: {uses: [for holding a hot pan], when: "This tray is too hot to touch"}
    dish cloth: {tags: wipe cleaning, when: "There are crumbs and smears all over the place"}
    paper towels: {tags: wipe cleaning, aka: [kitchen roll], when: "The cat knocked its bowl over"}
    napkins: {tags: wipe, when: "I've got ketchup on my chin"}
    dish soap: {tags: cleaning, aka: [washing-up liquid], uses: [to get the grease off these pans], when: "These plates are greasy"}
    scrub brush: {tags: cleaning, uses: [to scour the pot with], when: "The pan has burnt bits stuck to it"}
    lighter: {uses: [to light the candles], when: "The birthday candles aren't lit yet"}
    ice pack: {uses: [for my swollen ankle], when: "I twisted my ankle and it's swelling"}
  office:
    ballpoint pen: {tags: write stationery, when: "The courier wants a signature"}
    red marker: {tags: write stationery, uses: [for the whiteboard], when: "I'm about to present at the whiteboard"}
    pencil: {tags: write stationery}
    eraser: {tags: stationery, uses: [to rub out a mistake], when: "I pencilled in the wrong answer"}
    notepad: {tags: paper stationery, aka: [notebook], when: "I have an idea and nowhere to jot it down"}
    sticky notes: {tags: paper stationery, aka: [post-its]}
    stapler: {tags: stationery, uses: [to fasten these pages together], when: "These pages keep coming apart"}
    scissors: {tags: cut stationery, when: "This ribbon is too long"}
    ruler: {tags: measure stationery, uses: [to draw a straight line], when: "My lines keep coming out crooked"}
    glue stick: {tags: stick stationery, when: "The photo keeps falling out of the album"}
    calculator: {tags: electronic, uses: [to add up these figures], when: "I can't do these sums in my head"}
    laptop: {tags: electronic, aka: [computer], uses: [to check my email on], when: "My video meeting starts in a minute"}
    phone charger: {tags: electronic charge, when: "My battery is about to die"}
    power bank: {tags: electronic charge}
    usb stick: {tags: electronic, aka: [flash drive, thumb drive], uses: [to copy my files onto], when: "I have to take these slides with me"}
    headphones: {tags: electronic quiet, aka: [headset], uses: [to listen to music with], when: "I want to hear this podcast without bothering anyone"}
    envelope: {tags: stationery, uses: [to post this letter in], when: "This letter is ready to be mailed"}
    id badge: {aka: [pass], when: "Security won't let me in"}
    blue folder: {tags: stationery}
    green folder: {tags: stationery}
    old receipt: {tags: rubbish}
  workshop:
    claw hammer: {tags: tool, uses: [to drive in a nail], when: "This nail is sticking out"}
    screwdriver: {tags: tool, uses: [to tighten this screw], when: "The screws on this hinge are loose"}
    wrench: {tags: tool, aka: [spanner], uses: [to loosen a bolt], when: "This nut won't budge"}
    pliers: {tags: tool, uses: [to bend this wire]}
    hand saw: {tags: tool, uses: [to shorten a plank], when: "This board is too long"}
    cordless drill: {tags: tool electronic, uses: [to make a hole in the wall], when: "I have to put a hole in this wall"}
    box cutter: {tags: tool cut, when: "This parcel is taped shut"}
    tape measure: {tags: tool measure, when: "I wonder whether the couch fits through the door"}
    duct tape: {tags: stick, when: "The hose has a split in it"}
    sandpaper: {uses: [to smooth this wood], when: "This edge is full of splinters"}
    paint brush: {tags: tool, uses: [to apply the varnish with], when: "The fence needs another coat"}
    safety goggles: {tags: protective, uses: [to protect my eyes], when: "Sparks keep flying at my eyes"}
    work gloves: {tags: protective clothing, uses: [to protect my hands], when: "I'm getting blisters on my palms"}
    hard hat: {tags: protective, aka: [helmet], when: "Things might fall on my head in there"}
    earplugs: {tags: protective quiet, when: "My roommate snores"}
    flashlight: {tags: light electronic, aka: [torch], when: "I dropped something in a pitch-black corner"}
    shop rag: {tags: wipe cleaning, when: "There's grease dripping on the floor"}
    oil can: {uses: [for this squeaky hinge], when: "The door squeaks"}
    AA battery: {uses: [to power the clock], when: "The remote has gone dead"}
    M6 bolt: {}
    M8 bolt: {}
    rope: {uses: [to tie this down]}
    dustpan: {tags: cleaning, uses: [to sweep up the shavings], when: "There's sawdust all over the floor"}
    broken bulb: {tags: rubbish}
  home:
    tv remote: {tags: electronic, aka: [remote control, clicker], uses: [to change the channel], when: "I hate this programme"}
    wool blanket: {tags: warm soft, when: "I'm shivering on the couch"}
    pillow: {tags: soft, aka: [cushion], uses: [to rest my head on], when: "My neck has no support"}
    sweater: {tags: warm clothing soft, aka: [jumper]}
    scarf: {tags: warm clothing soft}
    slippers: {tags: clothing, uses: [for my feet], when: "The floor is cold under my feet"}
    dirty socks: {tags: clothing}
    umbrella: {tags: rain, when: "Looks like a storm out there"}
    raincoat: {tags: rain clothing}
    sunglasses: {tags: sun, aka: [shades], when: "The glare hurts my eyes"}
    car keys: {uses: [to start the car], when: "I have to drive to work now"}
    wallet: {uses: [to pay the courier with], when: "The delivery guy wants paying"}
    smartphone: {tags: electronic, aka: [phone, mobile], uses: [to call my sister with], when: "I promised to ring my dad"}
    paperback: {tags: read, aka: [book, novel], when: "I'd like to finish my chapter"}
    magazine: {tags: read}
    newspaper: {tags: read, when: "I haven't seen today's headlines"}
    teddy bear: {tags: toy soft, when: "The toddler won't sleep without a cuddly friend"}
    tennis ball: {tags: toy sport yellow, uses: [to throw for the dog], when: "The dog wants to play fetch"}
    playing cards: {tags: toy, aka: [deck of cards], when: "Let's have a round of poker"}
    dumbbell: {tags: sport, aka: [weight], when: "Time to work on my biceps"}
    yoga mat: {tags: sport, when: "I'm going to do my stretches"}
    candle: {tags: light}
    hand fan: {uses: [to cool me down], when: "It's boiling in here"}
    watering can: {uses: [for the thirsty plants], when: "The fern is wilting"}
    dog leash: {uses: [to walk the dog with], when: "Rex is whining to go out"}
    candy wrapper: {tags: rubbish}
    empty jar: {tags: vessel}
  care:
    bath towel: {tags: wipe soft, uses: [to dry my hair], when: "I just stepped out of the shower"}
    toothbrush: {tags: toiletry, uses: [to clean my teeth], when: "I have spinach stuck in my teeth"}
    comb: {tags: toiletry, uses: [to tidy my hair], when: "My hair is a tangle"}
    shampoo: {tags: toiletry, uses: [to wash my hair]}
    hand sanitizer: {tags: toiletry, uses: [to disinfect my hands], when: "I just shook hands with someone who has the flu"}
    sunscreen: {tags: toiletry sun, aka: [sunblock], when: "I burn easily outdoors"}
    hand cream: {tags: toiletry, aka: [lotion, moisturizer], uses: [for dry skin], when: "My knuckles are cracked"}
    razor: {tags: toiletry, uses: [to shave with], when: "My stubble is getting long"}
    tissue box: {tags: wipe, aka: [kleenex], uses: [to blow my nose], when: "My nose is running"}
    wet wipes: {tags: wipe cleaning, when: "The baby has jam all over her face"}
    aspirin: {tags: medicine pain, when: "I've got a migraine coming on"}
    ibuprofen: {tags: medicine pain, aka: [advil], when: "My tooth aches"}
    cough syrup: {tags: medicine, uses: [for my sore throat], when: "I can't stop coughing"}
    bandage: {tags: wound, when: "I nicked my thumb chopping onions"}
    gauze roll: {tags: wound}
    thermometer: {uses: [to take my temperature], when: "I think I have a fever"}
    walking cane: {aka: [walking stick], uses: [to lean on], when: "I'm unsteady on my legs today"}
    face mask: {tags: protective, when: "The fumes in here are awful"}
    tweezers: {uses: [to pull out a splinter], when: "I've got a thorn in my finger"}
    used swab: {tags: rubbish}

# Tags that a thing must have (or, with a minus, lack): what to call such a thing, and remarks that ask for one.
needs:
  food: {kinds: [something to chew on, something to fill my stomach, something to eat, some food, a bite to eat, anything edible], hints: ["I could eat a horse.", "I missed breakfast and feel faint.", "I'm starving.", "My stomach is growling.", "I skipped lunch today."]}
  snack: {kinds: [a little something to munch, a snack, something to nibble on, some snack or other], hints: ["Dinner is hours away and I want a nibble.", "I'm a bit peckish.", "I've got the munchies."], plural: snacks}
  fruit: {kinds: [something from the orchard, a snack that grew as it is, some fresh produce, a piece of fruit, some fruit, something that grew on a tree or vine], hints: ["I haven't had my five a day.", "I want a natural snack, nothing from a factory.", "The doctor says I should eat more fruit."], plural: fruits}
  vegetable: {kinds: [a vegetable, some veggies], plural: vegetables}
  food healthy: {kinds: [the healthiest thing to eat, a guilt-free snack, a healthy snack, something nutritious to eat, a wholesome bite], hints: ["I'm watching my weight but have to eat.", "I'm hungry but I'm on a diet."]}
  food -healthy: {kinds: [some junk food, an unhealthy treat]}
  salty: {kinds: [something salty, a savoury snack], hints: ["I'm craving salt."]}
  crunchy: {kinds: [something crunchy, a crispy snack]}
  spicy: {kinds: [a snack with chili in it, a peppery snack, something spicy, a snack with some heat, food with a kick, the fieriest snack we have], hints: ["Bland food bores me.", "I love food that burns my tongue.", "The hotter the snack, the better."]}
  snack -spicy: {kinds: [a snack with no chili, a snack that isn't hot, a mild snack], hints: ["Hot food gives me heartburn, but I want a snack.", "I'm hungry, but I can't handle spice."]}
  snack -sweet: {kinds: [a snack without sugar, "something to eat, but nothing sweet"], hints: ["I'd like a nibble, though I hate sweets."]}
  snack -salty: {kinds: [a low-sodium snack, something to eat that has no salt]}
  food -fruit: {kinds: [something to eat other than fruit, any food except fruit]}
  food sweet: {kinds: [something sweet to eat, a sugary snack]}
  dessert: {kinds: [a dessert, a sweet treat], hints: ["My sweet tooth is acting up."], plural: sweets}
  protein: {kinds: [something to refuel after training, something with protein, a high-protein option], hints: ["I'm trying to build muscle and need fuel."]}
  breakfast: {kinds: [something for breakfast]}
  meal: {kinds: [a proper meal, some lunch]}
  dairy: {kinds: [something with dairy in it]}
  drink: {kinds: [something to wet my whistle, anything I can drink, a drink, something to drink, a beverage, something to sip, a refreshment], hints: ["I haven't had a sip all day.", "All this talking has dried me out.", "I'm parched.", "My mouth is so dry.", "I'm really thirsty."], plural: drinks}
  water: {kinds: [a drink with nothing added, a flavourless drink, some H2O, some water, a drink with zero calories, the plainest drink there is, whatever quenches thirst best], hints: ["The flowers are drying out.", "The dog's bowl is dry.", "I'm dehydrated from the heat."]}
  juice: {kinds: [a juice, some juice], plural: juices}
  soda: {kinds: [a sugary carbonated drink, a soda, a soft drink, some pop], plural: sodas}
  can: {kinds: [a canned drink, a can of something], plural: cans}
  fizzy: {kinds: [a sparkling drink, a bubbly beverage, a drink with gas in it, something fizzy, a carbonated drink, something with bubbles]}
  drink -fizzy: {kinds: [a flat drink, a non-carbonated beverage, a still drink, a drink with no bubbles, something to drink other than pop], hints: ["I'm thirsty, but bubbles bloat me.", "I'm thirsty, but fizz gives me hiccups."]}
  caffeine: {kinds: [some caffeine, a beverage that contains caffeine, a drink to perk me up, a drink that fights drowsiness, my caffeine fix, a caffeinated drink, something to keep me awake, a pick-me-up, something with a stimulant in it], hints: ["I only slept three hours.", "This spreadsheet is putting me to sleep.", "I can barely keep my eyes open.", "I have to pull an all-nighter.", "I can't stop yawning.", "I slept three hours and I'm wiped out."]}
  drink -caffeine: {kinds: [a beverage without caffeine, a drink with no stimulants, a caffeine-free drink, a drink that won't keep me up, something decaf to drink, a drink that is free of caffeine], hints: ["I'm thirsty, but it's nearly bedtime.", "I'm thirsty but have to avoid caffeine."]}
  soda -caffeine: {kinds: [a caffeine-free soda, some pop without caffeine, a soft drink with no caffeine]}
  drink -sweet -alcohol: {kinds: [a sugar-free beverage, an unsweetened drink, a drink with no sugar]}
  drink sweet: {kinds: [a sweet drink, something sugary to drink]}
  drink fruity: {kinds: [a fruity drink, a drink that tastes of fruit]}
  drink citrus: {kinds: [a sour drink, a lemony or orangey drink, a citrus drink, a tangy drink]}
  hot: {kinds: [a brew, a soothing warm drink, a hot drink, something warm to sip]}
  alcohol: {kinds: [something alcoholic, some booze]}
  drink -alcohol: {kinds: [a non-alcoholic drink], hints: ["I'm thirsty, and I'm driving tonight."]}
  chips: {kinds: [a bag of chips, a packet of crisps, some chips], hints: ["I have dip and nothing to dunk in it."]}
  chips -spicy: {kinds: [chips that aren't hot, some mild crisps]}
  snack -chips: {kinds: [any snack but chips, a snack other than crisps]}
  potato: {kinds: [a potato snack]}
  bar: {kinds: [a snack bar, a bar to chew on]}
  cola: {kinds: [a cola, a dark brown soda]}
  soda citrus: {kinds: [a zesty soda, a tart soft drink]}
  soda caffeine: {kinds: [a caffeinated soda, a soft drink that wakes me up]}
  condiment: {kinds: [a condiment]}
  vessel: {kinds: [something to pour this into, something that holds liquid]}
  dish: {kinds: [a dish], plural: dishes}
  cutlery: {kinds: [some cutlery, a utensil], plural: utensils}
  cut: {kinds: [something sharp, something to cut this string, something to open this parcel]}
  wipe: {kinds: [something to dry the floor with, something absorbent, something to mop up this puddle, something to wipe with, something to soak this up], hints: ["I knocked my glass over.", "The worktop is sticky.", "The vase tipped over and it's wet everywhere.", "There's sauce all over my desk, help!", "My glass fell over and it's dripping off the edge.", "Someone made a sticky mess here."]}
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
  food -dairy -meat -protein: {kinds: [something to eat with no animal products]}
  snack -crunchy: {kinds: [a snack that isn't crunchy, a quiet snack]}
  drink -dairy: {kinds: [a lactose-free drink], hints: ["I'm thirsty, but milk upsets my stomach."]}
  drink -hot: {kinds: [a cold drink, something cool and refreshing]}
  drink -soda: {kinds: [any drink but soda]}
  food -dessert: {kinds: ["something to eat, though not a dessert"]}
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
