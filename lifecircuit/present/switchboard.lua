-- Works the switches of a circuit compiled by lifecircuit and shows its outputs in the status bar.
-- `circuit` holds its port map. The script only flips and reads cells: Life does the computing.

local g = golly()

local FRAMES = 40 -- shown while settling or during a clock cycle
local FRAME_MS = 25
local PLAY_STEP = 4 -- generations a frame
local REACH_PIXELS = 14 -- how near a click must come to a switch
local STATUS_BYTES, NOTE_BYTES = 60, 1500 -- of what the console has printed

local interval = circuit.clock or circuit.period -- inputs may change only at its multiples
local settles_at = 0
local cycle = nil -- the one whose outputs are shown
local playing = false
local printer, keyboard = circuit.printer, circuit.keyboard -- the numbers of the console's ports
local printed, typed = "", "" -- `typed` is yet to be offered

local function generation()
    return math.tointeger(tonumber(g.getgen()))
end

local function all_alive(cells)
    for n = 1, #cells, 2 do
        if g.getcell(cells[n], cells[n + 1]) == 0 then return false end
    end
    return true
end

-- Ports may be wider than Lua's integers, so numbers are lists of digits, the least first.
local function convert(digits, from, to)
    local result = {}
    for n = #digits, 1, -1 do
        local carry = digits[n]
        for place = 1, #result do
            carry = carry + result[place] * from
            result[place], carry = carry % to, carry // to
        end
        while carry > 0 do
            result[#result + 1], carry = carry % to, carry // to
        end
    end
    return result
end

-- Two's complement: every bit above the lowest 1 is inverted.
local function negated(bits, width)
    local result, past_one = {}, 0
    for n = 1, width do
        result[n] = (bits[n] or 0) ~ past_one
        past_one = past_one | (bits[n] or 0)
    end
    return result
end

local function decimal(port)
    local bits = {}
    for n, bit in ipairs(port.bits) do bits[n] = bit.value end
    local minus = port.signed and bits[#bits] == 1
    local text = table.concat(convert(minus and negated(bits, #bits) or bits, 2, 10)):reverse()
    return text == "" and "0" or (minus and "-" or "") .. text
end

-- The bits of a number, or nil if it is none or does not fit.
local function parse_bits(text, width)
    local minus = text:sub(1, 1) == "-"
    text = text:sub(minus and 2 or 1)
    local base = ({ ["0x"] = 16, ["0b"] = 2 })[text:sub(1, 2):lower()]
    local digits = {}
    for mark in text:sub(base and 3 or 1):reverse():gmatch(".") do
        local digit = tonumber(mark, base or 10)
        if not digit then return nil end
        digits[#digits + 1] = digit
    end
    local bits = convert(digits, base or 10, 2)
    if #digits == 0 or #bits > width then return nil end
    if not minus or #bits == 0 then return bits end
    bits = negated(bits, width)
    return bits[width] == 1 and bits or nil
end

local function listed(ports)
    local words = {}
    for n, port in ipairs(ports) do words[n] = port.name .. "=" .. decimal(port) end
    return table.concat(words, "  ")
end

local function each_bit(ports, visit)
    for _, port in ipairs(ports) do
        for index, bit in ipairs(port.bits) do visit(bit, port, index - 1) end
    end
end

-- A switch's `value` is what the user wants, and `held` is what its cells say.
local function waiting()
    local found = false
    each_bit(circuit.inputs, function(bit) found = found or bit.value ~= bit.held end)
    return found
end

local function read_outputs()
    each_bit(circuit.outputs, function(bit) bit.value = all_alive(bit.cells) and 1 or 0 end)
end

local function flip_switches()
    if generation() % interval ~= 0 then return end
    each_bit(circuit.inputs, function(bit)
        if bit.value == bit.held then return end
        g.putcells(bit.cells, 0, 0, 1, 0, 0, 1, "xor")
        bit.held = bit.value
        settles_at = generation() + circuit.settle
    end)
end

local function set_number(port, number)
    for n, bit in ipairs(port.bits) do bit.value = number >> n - 1 & 1 end
end

local function offer_key()
    local valid = circuit.inputs[keyboard.valid]
    if valid.bits[1].value == 1 or typed == "" then return end
    set_number(circuit.inputs[keyboard.byte], typed:byte())
    set_number(valid, 1)
    typed = typed:sub(2)
end

-- Once in each cycle, when its outputs have been read.
local function serve_console()
    local outputs, inputs = circuit.outputs, circuit.inputs
    if printer and outputs[printer.strobe].bits[1].value == 1 then
        local mark = string.char(tonumber(decimal({ bits = outputs[printer.byte].bits })))
        printed = mark == "\b" and printed:gsub("[^\n]$", "") or printed .. mark
    end
    if not keyboard then return end
    if inputs[keyboard.valid].bits[1].held & outputs[keyboard.ready].bits[1].value == 1 then
        set_number(inputs[keyboard.byte], 0)
        set_number(inputs[keyboard.valid], 0)
    end
    offer_key()
end

-- The end of what has been printed, with all but plain text spelt out.
local function last_printed(bytes, line_end)
    local text = printed:sub(-bytes):gsub("\r?\n", "\n")
    local odd = utf8.len(text) and "[\0-\31\127]" or "[^ -~]"
    return (text:gsub(odd, function(mark)
        return mark == "\n" and line_end or string.format("\\x%02x", mark:byte())
    end))
end

-- Run on, stopping wherever inputs may be flipped or outputs read.
local function advance(generations)
    local target = generation() + generations
    while generation() < target do
        local now = generation()
        local distance = interval - now % interval
        if circuit.clock then
            distance = math.min(distance, interval - (now - circuit.settle) % interval)
        elseif not waiting() then
            distance = math.max(distance, target - target % interval - now)
        end
        g.run(math.min(distance, target - now))
        now = generation()
        if (now - circuit.settle) % interval == 0 then
            read_outputs()
            cycle = (now - circuit.settle) // interval
            serve_console()
        end
        flip_switches()
    end
end

local function bit_near(ports, x, y)
    local nearest, name = nil, nil
    local least = math.max(8, REACH_PIXELS / 2 ^ g.getmag())
    each_bit(ports, function(bit, port, index)
        for n = 1, #bit.cells, 2 do
            local distance = math.sqrt((bit.cells[n] - x) ^ 2 + (bit.cells[n + 1] - y) ^ 2)
            if distance < least then
                nearest, least = bit, distance
                name = #port.bits > 1 and port.name .. "[" .. index .. "]" or port.name
            end
        end
    end)
    return nearest, name
end

local function hint()
    local x, y = g.getxy():match("(%S+) (%S+)")
    if x then
        local _, switch = bit_near(circuit.inputs, tonumber(x), tonumber(y))
        local _, probe = bit_near(circuit.outputs, tonumber(x), tonumber(y))
        if switch then return "click to flip " .. switch end
        if probe then return "output " .. probe end
    end
    local clock = circuit.clock and "C: clock, " or ""
    local console = (keyboard and "T: type a line, " or "") .. (printer and "P: show text, " or "")
    return "click a switch, V: type values, " .. console .. clock .. "Return: play, Esc: quit"
end

local shown = nil
local function show_status()
    local state = (waiting() or generation() < settles_at) and "settling" or "settled"
    if circuit.clock then
        state = cycle and "cycle " .. cycle or "start"
        if waiting() then state = state .. ", inputs change at the next cycle" end
    end
    local text = string.format(
        "%s   ->   %s   (%s)      %s", listed(circuit.inputs), listed(circuit.outputs), state, hint()
    )
    if printer then text = string.format('"%s"   %s', last_printed(STATUS_BYTES, " | "), text) end
    if text ~= shown then g.show(text) end
    shown = text
end

local function animate_to(target)
    local step = math.max(1, (target - generation()) // (FRAMES * circuit.period)) * circuit.period
    if target - generation() < FRAMES * circuit.period // 2 then step = circuit.period // 6 end
    while generation() < target do
        local started = g.millisecs()
        advance(math.min(step, target - generation()))
        show_status()
        g.update()
        g.sleep(math.max(0, math.floor(started + FRAME_MS - g.millisecs())))
    end
end

local function inputs_changed()
    flip_switches()
    if not circuit.clock then
        advance(-generation() % interval)
        animate_to(settles_at)
    end
    g.update()
end

local function step_clock()
    playing = false
    animate_to(((generation() - circuit.settle) // interval + 2) * interval)
end

-- Give the inputs the values in a text like "a=5 b=0x1f", or return what is wrong with it.
local function assign(text)
    local chosen = {}
    local rest = text:gsub("^[%s,]+", "")
    while rest ~= "" do
        local port, number, after = nil, nil, nil
        for _, candidate in ipairs(circuit.inputs) do
            if not number and rest:sub(1, #candidate.name) == candidate.name then
                port = candidate
                number, after = rest:match("^%s*=%s*(%-?%w+)[%s,]*(.*)", #candidate.name + 1)
            end
        end
        if not number then return "Expected an input and a value at: " .. rest end
        chosen[port] = parse_bits(number, #port.bits)
        if not chosen[port] then
            return string.format("%s is not a %d-bit number.", number, #port.bits)
        end
        rest = after
    end
    for port, bits in pairs(chosen) do
        for n, bit in ipairs(port.bits) do bit.value = bits[n] or 0 end
    end
end

local function ask_for_values()
    local prompt, text = "Values such as 5, 0x1f or 0b101:", listed(circuit.inputs)
    while prompt do
        local answered
        answered, text = pcall(g.getstring, prompt, text, "Inputs")
        if not answered then return g.continue("") end -- Cancel would end the script
        prompt = assign(text)
    end
    inputs_changed()
end

local function ask_for_line()
    local answered, line = pcall(g.getstring, "A line for the console:", "", "Console")
    if not answered then return g.continue("") end
    typed = typed .. line .. "\n"
    offer_key()
    flip_switches()
end

local function handle(event)
    local x, y = event:match("^click (%S+) (%S+) left")
    local switch = x and bit_near(circuit.inputs, tonumber(x), tonumber(y))
    if switch then
        switch.value = 1 - switch.value
        inputs_changed()
    elseif event == "key v none" then
        ask_for_values()
    elseif event == "key t none" and keyboard then
        ask_for_line()
    elseif event == "key p none" and printer then
        if not pcall(g.note, last_printed(NOTE_BYTES, "\n")) then g.continue("") end
    elseif event == "key c none" and circuit.clock then
        step_clock()
    elseif event == "key return none" then
        playing = not playing
    elseif event == "key space none" then
        playing = false
        advance(1)
        g.update()
    elseif event ~= "" then
        g.doevent(event)
    end
end

g.setalgo("HashLife")
g.setcursor("Move")
g.fit()
-- The script may be run again on a pattern that has been played with, so trust only the cells.
if generation() % circuit.period ~= 0 then g.run(-generation() % circuit.period) end
if generation() > 0 then settles_at = generation() + circuit.settle end
each_bit(circuit.inputs, function(bit)
    bit.held = all_alive(bit.cells) and bit.when_alive or 1 - bit.when_alive
    bit.value = bit.held
end)
read_outputs()
g.update()

while true do
    handle(g.getevent())
    if playing then
        -- Text takes many cycles, so a console plays a whole one in each frame.
        advance((printer or keyboard) and interval or circuit.clock and circuit.period or PLAY_STEP)
        g.update()
    end
    show_status()
    g.sleep(10)
end
