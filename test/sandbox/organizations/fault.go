package organizations

import (
	"cmp"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/service/organizations/types"
)

// Fault is an exception, or what an interceptor does to a call.
type Fault struct {
	// Code, such as "ConcurrentModificationException", is returned instead of making the call.
	Code    string
	Reason  string
	Message string
	Status  int // Default 500 for ServiceException, else 400.

	// LoseReply makes the call, then fails as a dropped connection does.
	LoseReply bool
}

func (f *Fault) wire() (status int, body object) {
	status = http.StatusBadRequest
	if f.Code == "ServiceException" {
		status = http.StatusInternalServerError
	}
	body = object{"__type": f.Code, "Message": cmp.Or(f.Message, "injected by the stand-in")}
	if f.Reason != "" {
		body["Reason"] = f.Reason
	}
	return cmp.Or(f.Status, status), body
}

func refuse(code, message string) *Fault { return &Fault{Code: code, Message: message} }

func notFound(kind, id string) *Fault {
	return refuse(kind+"NotFoundException", "We can't find "+id+".")
}

func violation(reason types.ConstraintViolationExceptionReason, message string) *Fault {
	return &Fault{Code: "ConstraintViolationException", Reason: string(reason), Message: message}
}

func invalid(reason types.InvalidInputExceptionReason, message string) *Fault {
	return &Fault{Code: "InvalidInputException", Reason: string(reason), Message: message}
}
