// Package admin is the operator's command line.
package admin

// Commands are the admin commands of the onsale binary.
type Commands struct {
	Sale struct {
		Apply  saleApply  `cmd:"" help:"Create or update a sale from a YAML or JSON file."`
		Edit   saleEdit   `cmd:"" help:"Change a sale in your editor."`
		List   saleList   `cmd:"" help:"List sales, newest first."`
		Show   saleShow   `cmd:"" help:"Show a sale and its stock."`
		Watch  saleWatch  `cmd:"" help:"Follow a sale live."`
		Pause  salePause  `cmd:"" help:"Refuse new orders for now."`
		Resume saleResume `cmd:"" help:"Take orders again after a pause."`
		Close  saleClose  `cmd:"" help:"End a sale for good."`
	} `cmd:"" help:"Create, watch and control sales."`
	Stock struct {
		Adjust stockAdjust `cmd:"" help:"Add units, or take some away."`
		Import stockImport `cmd:"" help:"Add or update SKUs from CSV."`
		Ledger stockLedger `cmd:"" help:"List stock moves, newest first."`
	} `cmd:"" help:"Change stock and read its history."`
	Order struct {
		List    orderList    `cmd:"" help:"List a sale's orders, oldest first."`
		Show    orderShow    `cmd:"" help:"Show an order and its history."`
		Confirm orderConfirm `cmd:"" help:"Mark an order as paid."`
		Cancel  orderCancel  `cmd:"" help:"Cancel an unpaid order."`
		Extend  orderExtend  `cmd:"" help:"Give a payment that is under way more time."`
		Refund  orderRefund  `cmd:"" help:"Record the refund of an order, or of a part."`
		Export  orderExport  `cmd:"" help:"Write a sale's orders as CSV."`
	} `cmd:"" help:"Find, change and export orders."`
	Hold struct {
		Extend holdExtend `cmd:"" help:"Give a sale's held orders more time."`
		Cancel holdCancel `cmd:"" help:"Cancel the held orders that match a filter."`
	} `cmd:"" help:"Extend or cancel many held orders, in an emergency."`
	Queue struct {
		Status queueStatus `cmd:"" help:"Show how many wait and who is being let in."`
		Rate   queueRate   `cmd:"" help:"Change how many are let in each minute."`
		Export queueExport `cmd:"" help:"Write the seed and every buyer's position."`
		Verify queueVerify `cmd:"" help:"Recompute the draw from an export."`
	} `cmd:"" help:"Run a waiting room and prove its draw."`
	Code struct {
		Generate codeGenerate `cmd:"" help:"Make random codes and print them as CSV."`
		Import   codeImport   `cmd:"" help:"Add codes from a file."`
		List     codeList     `cmd:"" help:"List codes and their uses."`
		Revoke   codeRevoke   `cmd:"" help:"Keep codes from making further orders."`
	} `cmd:"" help:"Manage presale codes."`
	Waitlist struct {
		List   waitlistList   `cmd:"" help:"List a wait-list in order."`
		Remove waitlistRemove `cmd:"" help:"Take a buyer off a wait-list."`
	} `cmd:"" help:"See who waits for returned units."`
	Webhook struct {
		Put        webhookPut        `cmd:"" help:"Create or change a webhook, and print its secret."`
		List       webhookList       `cmd:"" help:"List webhooks and their health."`
		Delete     webhookDelete     `cmd:"" help:"Delete a webhook."`
		Deliveries webhookDeliveries `cmd:"" help:"List the events that a webhook has not accepted."`
		Replay     webhookReplay     `cmd:"" help:"Send undelivered events again."`
	} `cmd:"" help:"Send order events to the shop."`
	Console   console    `cmd:"" help:"Print a link that signs in to the web console."`
	Token     buyerToken `cmd:"" help:"Sign a buyer token, for trying the API."`
	Load      load       `cmd:"" help:"Rehearse with a crowd on a throwaway sale, and audit the result."`
	Status    status     `cmd:"" help:"Show each partition's owner and backlog."`
	Reconcile reconcile  `cmd:"" help:"Check the stores against each other, and repair them."`
}
