package install

// The degrees of --share that have no value of their own in the config, because earlier releases would refuse one.
const (
	ShareTotals       = "totals"
	ShareConversation = "conversation"
)
