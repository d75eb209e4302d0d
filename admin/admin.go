// Package admin is the operator's command line.
package admin

// Commands are the admin commands of the onsale binary.
type Commands struct {
	Sale struct {
		Apply saleApply `cmd:"" help:"Create or update a sale from a YAML or JSON file."`
		List  saleList  `cmd:"" help:"List sales, newest first."`
		Show  saleShow  `cmd:"" help:"Show a sale and its stock."`
	} `cmd:"" help:"Create, watch and control sales."`
	Stock struct {
		Import stockImport `cmd:"" help:"Add or update SKUs from CSV."`
	} `cmd:"" help:"Change stock and read its history."`
	Order struct {
		Export orderExport `cmd:"" help:"Write a sale's orders as CSV."`
	} `cmd:"" help:"Find, change and export orders."`
	Token     buyerToken `cmd:"" help:"Sign a buyer token, for trying the API."`
	Status    status     `cmd:"" help:"Show each partition's owner and backlog."`
	Reconcile reconcile  `cmd:"" help:"Check the stores against each other, and repair them."`
}
