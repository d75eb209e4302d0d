package queue

import "github.com/tinylib/msgp/msgp"

// Weight is that of the envelope's intents.
func (e *Envelope) Weight() (weight int) {
	for i := range e.Intents {
		weight += e.Intents[i].Weight()
	}
	return weight
}

// decodeEnvelope returns nil for anything that no gateway could have sent.
func decodeEnvelope(data []byte) *Envelope {
	// Decoding allocates whatever length an array claims; skipping first proves
	// that the elements are really there.
	if rest, err := msgp.Skip(data); err != nil || len(rest) > 0 {
		return nil
	}
	envelope := new(Envelope)
	if _, err := envelope.UnmarshalMsg(data); err != nil || len(envelope.Intents) == 0 || envelope.Weight() > MaxEnvelopeWeight {
		return nil
	}
	for i := range envelope.Intents {
		// No sale has the number 0, so a bad intent is refused and the rest go on.
		if intent := &envelope.Intents[i]; intent.Normalize() != nil {
			intent.Sale = 0
		}
	}
	return envelope
}
