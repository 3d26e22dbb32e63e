format: 1
name: Shuffles, deals, secrets and tables
settings:
  players: 2
  strict: no
  favorite: jab
  rate: 1.07
kinds:
  places: [in_deck, in_hand, discarded]
tables:
  card_kinds:
    rows:
      jab:  {damage: 1, copies: 4, boost: 0.5, rare: no}
      kick: {damage: 3, copies: 3, boost: 1.25, rare: yes}
      "a-b": {damage: -2, copies: 2, boost: -0.1, rare: no}
      Épée: {damage: 5, copies: 1, boost: 0.0, rare: yes}
lists:
  cards:
    max: 10
    fields:
      kind: {value: card_kinds, hidden: it.place = in_deck or it.holder <> viewer}
      place: in_deck
      holder: nobody
state:
  damage: {per: seats, value: 0, private: yes}
  power: 1.0
  plays: {per: card_kinds, value: 0}
values:
  deck: card in cards where card.place = in_deck
  hand(seat): card in cards where card.place = in_hand and card.holder = seat
  top: first(card.kind for card in deck)
routines:
  draw_a_card:
    - when: not any(deck)
      do:
        - for: card in cards where card.place = discarded
          do: card.place = in_deck
        - shuffle deck
      say: Reshuffled {count(deck)} cards
    - first(deck).holder = player
    - first(deck).place = in_hand
setup:
  - one_by_one: kind in card_kinds
    do: add kind.copies to cards with kind = kind
  - do:
      - shuffle cards
      - deal first(deck, 6) to seats as holder
      - for: card in cards where card.holder <> nobody
        do: card.place = in_hand
    say: Dealt
actions:
  play:
    choose:
      kind: card.kind for card in hand(player)
    needs:
      - {that: not (strict and kind.rare), else: "No \"{kind}\" today"}
    draw:
      luck: pick(one in card_kinds by one.copies)
    do:
      - first(card in hand(player) where card.kind = kind).place = discarded
      - damage[player] += kind.damage + if(luck = favorite, 1, 0)
      - power = power * rate + kind.boost
      - plays[kind] += 1
      - draw_a_card
    say: "{kind} with {luck}: {power}, rare: {kind.rare}"
  bury:
    needs: any(deck)
    do: send first(deck) to the bottom
watch: [damage, power, top]
view:
  panels:
    - for: seat in seats
      when: damage[seat] >= 0
      title: Hand {seat}
      list: card.kind for card in hand(seat)
    - title: Under {top}
      list: card.kind for card in cards where card.kind.rare
